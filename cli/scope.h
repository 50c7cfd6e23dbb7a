/* The options that say whose work is counted, for stat and watch. */
#ifndef CLI_SCOPE_H
#define CLI_SCOPE_H

#include <steadycount/targets.h>

#include "command.h"

/* The CPU time that the counts of a list of processes leave out. */
struct uncounted_time {
	uint64_t living_ns; /* of their other descendants */
	uint64_t reaped_ns; /* of the children that they or those have waited for */
	size_t counted;	    /* processes of the list that are still there */
};

struct scope_options {
	struct cli_list pids, tids;
	uint64_t max_counters;
	const char *on_cpu, *whole_cpu, *cgroup, *pin;
	bool all_cpus, per_cpu, children;
	/* The rest is not set by options. */
	ARRAY(int) ids;		   /* of the processes or threads to count */
	struct steady_tasks tasks; /* the same; the children that were found are optional */
	bool may_leave_out;	   /* children of theirs */
	struct uncounted_time uncounted;
	struct steady_error left_out; /* has a cause once such children have been seen at work */
};

#define SCOPE_AMBIGUOUS                                                                        \
	"--cpu and -C could mean two things, so choose one:\n"                                 \
	"--on-cpu CPUS     counts your command or process, only while it runs on those CPUs\n" \
	"--whole-cpu CPUS  counts everything on those CPUs, other programs included"

/* Rows for a table of options, which store into the static struct scope_options @scope. */
/* clang-format off */
#define SCOPE_OPTIONS(scope) \
	{ "pid", 'p', "PID", "count this process and its threads; for several, repeat it or use commas", \
	  .list = &(scope).pids }, \
	{ "children", 0, NULL, "with -p, also count the children of those processes", \
	  .flag = &(scope).children }, \
	{ "tid", 't', "TID", "count this thread, or several", .list = &(scope).tids }, \
	{ "on-cpu", 0, "CPUS", "count the target only while it runs on these CPUs, such as 0-3,8", \
	  .cpus = &(scope).on_cpu }, \
	{ "whole-cpu", 0, "CPUS", "count everything that runs on these CPUs", \
	  .cpus = &(scope).whole_cpu }, \
	{ "all-cpus", 'a', NULL, "count everything on every CPU", .flag = &(scope).all_cpus }, \
	{ "cgroup", 'G', "DIR", "count everything in this cgroup", .text = &(scope).cgroup }, \
	{ "cpu", 'C', NULL, NULL, .refusal = SCOPE_AMBIGUOUS }, \
	{ "per-cpu", 0, NULL, "add rows for each CPU", .flag = &(scope).per_cpu }, \
	{ "pin", 0, "CPUS", "keep the command on these CPUs", .cpus = &(scope).pin }, \
	{ "max-counters", 0, "N", "hold at most N hardware counters at once", \
	  .number = &(scope).max_counters, .minimum = 1 }
/* clang-format on */

/*
 * Set the size, scope and CPUs of @options, and fill in @scope->tasks. Unless the scope is then
 * STEADY_SCOPE_COMMAND, a command only says how long to count: see child_spawn_uncounted().
 * Return: 0, or CLI_USAGE after a message.
 */
int scope_apply(const struct cli_call *call, struct scope_options *scope,
		struct steady_options *options);

/* Call this once, as counting starts, so that the next can tell what children have done since. */
void scope_mark_children(struct scope_options *scope);
/*
 * Look for busy children that are not counted. On first seeing any, fill in @scope->left_out, and
 * warn. Beside CSV on standard error that is a comment, and JSON there has only its own key.
 */
void scope_check_children(const struct cli_call *call, struct scope_options *scope);

#endif
