/* The native sources of one run: perf counters, the kernel's other accounts, and the wall clock. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/thread.h"
#include "perf/access.h"
#include "set/set.h"

struct opening {
	struct pass *pass;
	const struct target *target;
	struct steady_error *why;
};

static void *open_counters(void *argument)
{
	struct opening *opening = argument;

	opening->pass->counters =
		counters_open(&opening->pass->groups, opening->target, opening->why);
	return NULL;
}

/*
 * A prctl switches off the events that its caller has opened. Those of another target are kept from
 * it by having a thread open them and end, as the launch of a native command does anyway.
 */
static bool needs_other_opener(const struct scope *scope, const struct pass *pass)
{
	return !scope->calling_thread && !scope->options.dedicated &&
	       !(scope->target.process && scope->target.place.pid == getpid()) &&
	       (scope->options.scope != STEADY_SCOPE_COMMAND || pass->translated);
}

void pass_open(struct steady_set *set, struct pass *pass)
{
	struct steady_error why;
	struct opening opening = { pass, &set->scope.target, &why };
	pthread_t opener;

	pass->owner = identity_thread();
	if (!pass->groups.count)
		return;
	counters_close(pass->counters);
	free(pass->failure);
	if (needs_other_opener(&set->scope, pass) &&
	    thread_start_quiet(&opener, open_counters, &opening))
		thread_await(opener);
	else
		open_counters(&opening);
	/* The counters were opened by its number, which may by now be another task's. */
	if (pass->counters && set->scope.options.pid && scope_target_ended(&set->scope)) {
		counters_close(pass->counters);
		pass->counters = NULL;
		access_explain(-ESRCH, &set->scope.target.place, false, &why);
	}
	pass->failure = pass->counters ? NULL : note_from_error(&why);
}

/* The threads that a region starts are the rest of its process only if it starts alone. */
static void widen_usage(struct pass *pass)
{
	struct task_status status;

	pass->usage_short = !host_task_status(getpid(), false, &status) || status.threads > 1;
	if (!pass->usage_short)
		pass->subject.reach = USAGE_OWN_PROCESS;
}

void pass_reset(struct steady_set *set, struct pass *pass)
{
	pass->begun = true;
	pass->overlapped = pass->usage_early = false;
	pass->wall_ns = 0;
	if (pass->counters)
		counters_reset(pass->counters);
	if (pass->usage_items) {
		memset(pass->usage, 0, sizeof(pass->usage));
		pass->subject = set->scope.subject;
		if (set->scope.options.threads)
			widen_usage(pass);
	}
}

void pass_resume(struct steady_set *set, struct pass *pass)
{
	pass->epoch = translator_epoch;
	if (pass->timed)
		pass->wall_mark = host_clock_ns(CLOCK_MONOTONIC);
	if (pass->usage_items) {
		usage_read(&pass->subject, pass->usage_items, &pass->usage_mark);
		pass->usage_early |= pass->usage_mark.lacking != 0;
	}
	if (pass->counters)
		counters_resume(pass->counters);
}

static void pass_add_usage(struct pass *pass, const struct usage *now)
{
	struct usage *mark = &pass->usage_mark, next = *now;
	unsigned doubts = usage_doubts(mark, now);

	for (int item = 0; item < USAGE_ITEMS; item++) {
		bool known = mark->known & now->known & USAGE_BIT(item);

		if (known && now->values[item] > mark->values[item])
			pass->usage[item].value += now->values[item] - mark->values[item];
		/* What a command's ended tasks take with them comes back when it is waited for. */
		else if (pass->subject.reach == USAGE_WITH_CHILDREN &&
			 (mark->known & USAGE_BIT(item)))
			next.values[item] = mark->values[item];
		if (doubts & USAGE_BIT(item))
			tally_gap(&pass->usage[item], &cause_usage_short);
	}
	if (pass->subject.reach == USAGE_WITH_CHILDREN)
		next.known |= mark->known;
	*mark = next;
}

void pass_sample(struct steady_set *set, struct pass *pass, bool pause)
{
	const struct target *target = &set->scope.target;

	if (pass->counters)
		(pause ? counters_pause : counters_sample)(pass->counters);
	if (pass->usage_items) {
		struct usage now;

		usage_read(&pass->subject, pass->usage_items, &now);
		pass_add_usage(pass, &now);
	}
	if (pass->timed) {
		uint64_t now = host_clock_ns(CLOCK_MONOTONIC);

		pass->wall_ns += now - pass->wall_mark;
		pass->wall_mark = now;
	}
	if (set->scope.subject.reach <= USAGE_OWN_PROCESS && !target_is_cpu_wide(target))
		pass->overlapped |= translator_epoch != pass->epoch || (pass->epoch & 1);
}
