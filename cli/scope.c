#include "scope.h"

#include <errno.h>
#include <sched.h>
#include <string.h>

#include "base/cpus.h"

static int check(const struct cli_call *call, const struct scope_options *scope)
{
	bool whole = scope->whole_cpu || scope->all_cpus;
	int targets = !!scope->pid + !!scope->tid + (whole || scope->cgroup);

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

int scope_apply(const struct cli_call *call, const struct scope_options *scope,
		struct steady_options *options)
{
	if (check(call, scope))
		return CLI_USAGE;
	options->size = sizeof(*options);
	options->pid = (int)(scope->pid ? scope->pid : scope->tid);
	options->cpus = scope->on_cpu ? scope->on_cpu : scope->whole_cpu;
	options->cgroup = scope->cgroup;
	options->per_cpu = scope->per_cpu;
	options->max_counters = scope->max_counters;
	options->dedicated = true;
	if (options->pid)
		options->scope = scope->pid ? STEADY_SCOPE_PROCESS : STEADY_SCOPE_THREAD;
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
