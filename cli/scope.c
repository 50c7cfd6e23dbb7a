#include "scope.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <sched.h>
#include <string.h>

#include "base/cpus.h"
#include "base/error.h"
#include "base/units.h"
#include "render/progress.h"

#define MAX_TASKS 10000
#define LEAST_BUSY_MS 20 /* two clock ticks: one may be rounding */

static int check(const struct cli_call *call, const struct scope_options *scope)
{
	bool whole = scope->whole_cpu || scope->all_cpus;
	int targets = !!scope->pids.count + !!scope->tids.count + (whole || scope->cgroup);

	if (scope->on_cpu && whole)
		return cli_usage_error(call,
				       "--on-cpu counts one program and %s counts all of them: "
				       "choose one",
				       scope->whole_cpu ? "--whole-cpu" : "-a");
	if (targets > 1 || (scope->whole_cpu && scope->all_cpus) ||
	    (scope->whole_cpu && scope->cgroup))
		return cli_usage_error(call, "choose one of -p, -t, --whole-cpu, -a and --cgroup; "
					     "--on-cpu narrows a target to some CPUs");
	if (!targets && !call->argc)
		return cli_usage_error(call,
				       "nothing to count: give a command after --, or -p, -t, "
				       "--whole-cpu, -a or --cgroup");
	if (scope->children && !scope->pids.count)
		return cli_usage_error(
			call,
			"--children needs -p; those of a command or a cgroup are always counted");
	if (scope->pin && !call->argc)
		return cli_usage_error(call, "--pin needs a command to run");
	return 0;
}

/* The library pins only what it counts. An uncounted command inherits this process's CPUs. */
static int pin_self(const char *list)
{
	struct cpus cpus;

	cpus_parse(list, &cpus, NULL);
	if (sched_setaffinity(0, sizeof(cpus), (cpu_set_t *)&cpus) == 0)
		return 0;
	return cli_fail(CLI_USAGE, "cannot run on CPUs %s: %s", list,
			errno == EINVAL ? "none is online and allowed" : strerror(errno));
}

/* A task that is named twice is counted once. */
static void add_task(struct scope_options *scope, int id)
{
	for (size_t i = 0; i < scope->ids.count; i++)
		if (scope->ids.items[i] == id)
			return;
	cli_append(&scope->ids, id);
}

/* Commas, spaces and line ends all separate, so that the output of pidof and pgrep will do. */
static int parse_tasks(const struct cli_call *call, const char *option, const char *text,
		       struct scope_options *scope)
{
	static const char separators[] = ", \t\r\n";
	const char *next = text + strspn(text, separators);

	do {
		char *end;
		long id = strtol(next, &end, 10);

		if (id < 1 || id > INT_MAX || !strchr(separators, *end))
			return cli_usage_error(call,
					       "%s takes a whole number from 1 to %d, or several "
					       "with commas between them, not '%s'",
					       option, INT_MAX, text);
		add_task(scope, (int)id);
		if (scope->ids.count > MAX_TASKS)
			return cli_usage_error(call, "%s takes at most %d tasks", option,
					       MAX_TASKS);
		next = end + strspn(end, separators);
	} while (*next);
	return 0;
}

static void visit_tree(const struct scope_options *scope,
		       void (*visit)(const struct steady_process *process, void *context),
		       void *context)
{
	if (steady_process_tree(scope->ids.items, scope->ids.count, visit, context) < 0)
		cli_out_of_memory();
}

static void add_descendant(const struct steady_process *process, void *context)
{
	struct scope_options *scope = context;

	if (!process->is_descendant || process->has_ended)
		return;
	cli_append(&scope->ids, process->pid);
	scope->tasks.optional++;
}

static int choose_tasks(const struct cli_call *call, struct scope_options *scope,
			struct steady_options *options)
{
	const struct cli_list *given = scope->pids.count ? &scope->pids : &scope->tids;

	for (size_t i = 0; i < given->count; i++)
		if (parse_tasks(call, scope->pids.count ? "--pid" : "--tid", given->items[i],
				scope))
			return CLI_USAGE;
	if (scope->children)
		visit_tree(scope, add_descendant, scope);
	scope->tasks.ids = scope->ids.items;
	scope->tasks.count = scope->ids.count;
	/* Without kernel mode, faults and switches come from procfs, which follows no new child. */
	options->children = scope->children && steady_diagnose(STEADY_CAN_COUNT_KERNEL, NULL) == 0;
	scope->may_leave_out = scope->pids.count && !options->children;
	return 0;
}

int scope_apply(const struct cli_call *call, struct scope_options *scope,
		struct steady_options *options)
{
	if (check(call, scope) || choose_tasks(call, scope, options))
		return CLI_USAGE;
	options->size = sizeof(*options);
	options->cpus = scope->on_cpu ? scope->on_cpu : scope->whole_cpu;
	options->cgroup = scope->cgroup;
	options->per_cpu = scope->per_cpu;
	options->max_counters = scope->max_counters;
	options->dedicated = true;
	if (scope->tasks.count)
		options->scope = scope->pids.count ? STEADY_SCOPE_PROCESS : STEADY_SCOPE_THREAD;
	else if (scope->cgroup)
		options->scope = STEADY_SCOPE_CGROUP;
	else if (scope->whole_cpu || scope->all_cpus)
		options->scope = STEADY_SCOPE_WHOLE_CPU;
	else
		options->scope = STEADY_SCOPE_COMMAND;
	if (options->scope != STEADY_SCOPE_COMMAND)
		return scope->pin ? pin_self(scope->pin) : 0;
	options->pin = scope->pin;
	return 0;
}

static void add_uncounted(const struct steady_process *process, void *context)
{
	struct uncounted_time *time = context;

	time->counted += !process->is_descendant;
	time->living_ns += process->is_descendant ? process->cpu_ns : 0;
	time->reaped_ns += process->reaped_ns;
}

/* Return: the milliseconds that uncounted descendants have run since the mark, at least. */
static int64_t uncounted_ms(const struct scope_options *scope)
{
	const struct uncounted_time *before = &scope->uncounted;
	struct uncounted_time now = { 0 };
	uint64_t ns;

	visit_tree(scope, add_uncounted, &now);
	ns = now.living_ns - before->living_ns;
	/* A counted process that has ended is now in its parent's time for children. */
	if (now.counted == before->counted)
		ns += now.reaped_ns - before->reaped_ns;
	return (int64_t)ns / (int64_t)NS_PER_MS;
}

void scope_mark_children(struct scope_options *scope)
{
	if (scope->may_leave_out)
		visit_tree(scope, add_uncounted, &scope->uncounted);
}

void scope_check_children(const struct cli_call *call, struct scope_options *scope)
{
	bool on_stderr = !call->has_output && (call->argc || call->command->always_stderr);
	int64_t busy_ms;

	if (!scope->may_leave_out || *scope->left_out.cause)
		return;
	busy_ms = uncounted_ms(scope);
	if (busy_ms < LEAST_BUSY_MS)
		return;
	error_set(&scope->left_out, ECHILD, "children-left-out",
		  "child processes of the target ran for about %" PRId64
		  " ms, and are not in these counts",
		  busy_ms);
	error_set_remedy(
		&scope->left_out, "%s",
		scope->children ? "they began after the counting did; to follow new children, "
				  "allow perf events in kernel mode (`steadycount doctor` says how)"
				: "add --children to count them too");
	progress_erase();
	if (!on_stderr || call->view.format == CLI_TABLE)
		cli_report(0, &scope->left_out);
	else if (call->view.format != CLI_JSON)
		fprintf(stderr, "# %s; %s\n", scope->left_out.message, scope->left_out.remedy);
}
