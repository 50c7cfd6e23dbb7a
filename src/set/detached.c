/* Counters that the kernel takes off a privileged program keep equal times. CPU time goes on. */
#include "set/set.h"

/* A running thread's CPU time is brought up to date only at each tick. */
#define CLOCK_SLACK_NS 20000000
/*
 * CPU time that counters rightly miss: the start of the exec, each switch to a task, and the
 * freeing of its memory when it ends.
 */
#define UNCOUNTED_BASE_NS 5000000
#define UNCOUNTED_NS_PER_SWITCH 100000
#define UNCOUNTED_NS_PER_FAULT 500
#define UNCOUNTED_NS_PER_KIB 250

uint64_t detached_clock(const struct steady_set *set)
{
	const struct scope *scope = &set->scope;
	struct usage usage;

	if (scope->target.process || (set->command.pid && !set->pass->translated))
		return usage_process_time(scope->target.place.pid);
	if (scope->subject.reach != USAGE_THREAD)
		return 0;
	usage_read(&scope->subject, USAGE_BIT(USAGE_TIME), &usage);
	return usage.known & USAGE_BIT(USAGE_TIME) ? usage.values[USAGE_TIME] : 0;
}

void detached_mark(struct pass *pass, uint64_t clock_ns)
{
	pass->process_mark = clock_ns;
	pass->task_mark = pass->counters->task_ns;
}

/* A task loses its counters as it begins to end, and may then spend long on freeing memory. */
static bool is_ending(const struct scope *scope)
{
	struct task_status status;

	return scope_target_ended(scope) ||
	       (scope->subject.pid && usage_task_status(scope->subject.pid, true, &status) &&
		status.exiting && status.state != 'Z');
}

void detached_check(const struct steady_set *set, struct pass *pass, uint64_t clock_ns)
{
	uint64_t counted_ns = pass->counters->task_ns - pass->task_mark;

	if (set->command.pid && set->command.privileged)
		counters_gap(pass->counters, NULL, &cause_detached);
	if (!clock_ns || clock_ns < pass->process_mark)
		return;
	if (clock_ns - pass->process_mark > 4 * counted_ns + CLOCK_SLACK_NS) {
		if (!is_ending(&set->scope))
			counters_gap(pass->counters, NULL,
				     pass->counters->own_process ? &cause_disabled
								 : &cause_detached);
	} else if (counted_ns > CLOCK_SLACK_NS) {
		detached_mark(pass, clock_ns);
	}
}

void detached_check_ended(const struct steady_set *set, const struct usage *whole, long peak_kib)
{
	struct counters *counters = set->pass->counters;
	const struct target_part *first = &counters->parts[0];
	const struct copy *software = first->task_clock ?: first->instances[0].copies;
	const uint64_t *end = whole->values;
	/* Software events stay on through a delay or a pause. */
	uint64_t counted_ns = set->command.whole ? counters->task_ns : software->last.enabled;
	uint64_t allowed_ns =
		set->command.baseline.values[USAGE_TIME] + counted_ns + counted_ns / 10 +
		UNCOUNTED_BASE_NS + end[USAGE_SWITCHES] * UNCOUNTED_NS_PER_SWITCH +
		end[USAGE_FAULTS] * UNCOUNTED_NS_PER_FAULT + peak_kib * UNCOUNTED_NS_PER_KIB;

	if ((set->command.whole || software->count) && end[USAGE_TIME] > allowed_ns)
		counters_gap(counters, NULL, &cause_detached);
}
