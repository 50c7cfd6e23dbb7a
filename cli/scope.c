#include "scope.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <sched.h>
#include <string.h>

#include "base/cpus.h"
#include "base/error.h"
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
static void add_task(struct task_list *tasks, int id)
{
	for (size_t i = 0; i < tasks->ids.count; i++)
		if (tasks->ids.items[i] == id)
			return;
	cli_append(&tasks->ids, id);
	tasks->required++;
}

/* Commas, spaces and line ends all separate, so that the output of pidof and pgrep will do. */
static int parse_tasks(const struct cli_call *call, const char *option, const char *text,
		       struct task_list *tasks)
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
		add_task(tasks, (int)id);
		if (tasks->ids.count > MAX_TASKS)
			return cli_usage_error(call, "%s takes at most %d tasks", option,
					       MAX_TASKS);
		next = end + strspn(end, separators);
	} while (*next);
	return 0;
}

static int choose_tasks(const struct cli_call *call, struct scope_options *scope,
			struct steady_options *options)
{
	const struct cli_list *given = scope->pids.count ? &scope->pids : &scope->tids;
	struct steady_error why;

	for (size_t i = 0; i < given->count; i++)
		if (parse_tasks(call, scope->pids.count ? "--pid" : "--tid", given->items[i],
				&scope->tasks))
			return CLI_USAGE;
	if (scope->children)
		descendants_add(&scope->tasks);
	options->pid = given->count ? scope->tasks.ids.items[0] : 0;
	/* Without kernel mode, faults and switches come from procfs, which follows no new child. */
	options->children = scope->children && steady_diagnose(STEADY_CAN_COUNT_KERNEL, &why) == 0;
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
	if (options->pid)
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

void scope_mark_children(struct scope_options *scope)
{
	if (scope->may_leave_out)
		scope->uncounted = descendants_time(&scope->tasks);
}

void scope_check_children(const struct cli_call *call, struct scope_options *scope)
{
	bool on_stderr = !call->has_output && (call->argc || call->command->always_stderr);
	struct uncounted_time now;
	uint64_t busy_ms;

	if (!scope->may_leave_out || *scope->left_out.cause)
		return;
	now = descendants_time(&scope->tasks);
	busy_ms = descendants_busy_ms(&scope->uncounted, &now);
	if (busy_ms < LEAST_BUSY_MS)
		return;
	error_set(&scope->left_out, ECHILD, "children-left-out",
		  "child processes of the target ran for about %" PRIu64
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
