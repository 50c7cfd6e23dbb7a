/* The options that say whose work is counted, for stat and watch. */
#ifndef CLI_SCOPE_H
#define CLI_SCOPE_H

#include "command.h"

struct scope_options {
	uint64_t pid, tid, max_counters;
	const char *on_cpu, *whole_cpu, *cgroup, *pin;
	bool all_cpus, per_cpu;
};

#define SCOPE_AMBIGUOUS                                                                        \
	"--cpu and -C could mean two things, so choose one:\n"                                 \
	"--on-cpu CPUS     counts your command or process, only while it runs on those CPUs\n" \
	"--whole-cpu CPUS  counts everything on those CPUs, other programs included"

/* Rows for a table of options, which store into the static struct scope_options @scope. */
/* clang-format off */
#define SCOPE_OPTIONS(scope) \
	{ "pid", 'p', "PID", "count this process, with the threads that it has and starts", \
	  .number = &(scope).pid, .minimum = 1 }, \
	{ "tid", 't', "TID", "count this thread", .number = &(scope).tid, .minimum = 1 }, \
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
 * Set the size, scope and target of @options, and leave its other fields. Unless the scope is then
 * STEADY_SCOPE_COMMAND, a command only says how long to count: see child_spawn_uncounted().
 * Return: 0, or CLI_USAGE after a message.
 */
int scope_apply(const struct cli_call *call, const struct scope_options *scope,
		struct steady_options *options);

#endif
