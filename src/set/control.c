/* Starting, pausing and stopping. */
#include <unistd.h>

#include "set/set.h"

static bool is_live(const struct steady_set *set)
{
	return set->state == SET_RUNNING || set->state == SET_PAUSED;
}

static bool has_region(const struct steady_set *set)
{
	return set->pass->translated && set->translation.region;
}

static void unpin(struct steady_set *set)
{
	if (set->scope.pinned && set->scope.calling_thread)
		host_affinity_set(&set->affinity);
}

/* The descriptors are the parent's events: any call on them but close would disturb it. */
static __attribute__((noinline)) void leave_parent(struct steady_set *set)
{
	KEEP_ERRNO;

	if (is_live(set) && set->owner == identity_thread()) {
		if (set->state == SET_RUNNING && has_region(set))
			translator_region_pause(set->translation.region);
		unpin(set);
	}
	if (is_live(set))
		set->state = SET_FORKED;
	for (int i = 0; i < set->pass_count; i++) {
		if (set->passes[i].counters)
			counters_disown(set->passes[i].counters);
		set->passes[i].owner = 0;
	}
	if (set->scope.subject.reach == USAGE_OWN_PROCESS)
		set->scope.target.place.pid = getpid();
	set->fast.ready = false;
	set->command.pid = 0;
	set->process = identity_process();
}

inline int set_enter(struct steady_set *set)
{
	if (!set)
		return -EINVAL;
	if (set->process != *identity_process_word)
		leave_parent(set);
	if (is_live(set) && set->scope.calling_thread && set->owner != identity_thread_word)
		return -EPERM;
	return 0;
}

static inline void resume(struct steady_set *set)
{
	set->state = SET_RUNNING;
	set_prepare_fast_reads(set);
	pass_resume(set, set->pass);
	if (has_region(set)) {
		set->translation.collected = false;
		translator_region_resume(set->translation.region);
	}
}

static inline void pause_running(struct steady_set *set)
{
	if (set->state != SET_RUNNING)
		return;
	if (has_region(set)) {
		translator_region_pause(set->translation.region);
		set->translation.collected = false;
	}
	pass_sample(set, set->pass, true);
	set->fast.ready = set->command.whole = false;
	set->state = SET_PAUSED;
}

inline void set_abandon(struct steady_set *set)
{
	pause_running(set);
	if (set->state == SET_PAUSED)
		unpin(set);
	if (set->state == SET_PAUSED && has_region(set))
		translator_region_stop(set->translation.region);
	set->state = SET_STOPPED;
}

inline void set_begin_run(struct steady_set *set)
{
	if (set->runs.wanted > 1) {
		if (set->runs.done == set->runs.wanted)
			runs_forget(set);
		set->pass = &set->passes[set->runs.done % set->pass_count];
	} else {
		set->runs.done = 0;
	}
	for (int i = 0; i < set->slot_count; i++) {
		set->slots[i].highest = 0;
		if (set->laps.any)
			set->slots[i].lap_mark = (struct tally){ 0 };
	}
	set->laps.any = false;
	set->laps.peeked_losses = 0;
	set->owner = identity_thread_word ?: identity_thread();
}

inline void set_end_run(struct steady_set *set)
{
	set->state = SET_STOPPED;
	set->runs.done++;
	if (set->runs.wanted > 1)
		runs_record(set);
}

/* Counters belong to the thread that opened them, and to the threads that it has started since. */
static bool needs_opening(const struct steady_set *set, const struct pass *pass)
{
	if (!pass->owner || pass->failure || (pass->counters && pass->counters->raced))
		return true;
	return set->scope.calling_thread &&
	       (pass->owner != set->owner || set->scope.options.threads);
}

SET_CALL(int, steady_start, (struct steady_set * set))
{
	KEEP_ERRNO;
	int result = set_enter(set);

	if (result || set->scope.options.scope == STEADY_SCOPE_COMMAND)
		return result ? result : -EINVAL;
	set_abandon(set);
	set_begin_run(set);
	if (needs_opening(set, set->pass))
		pass_open(set, set->pass);
	if (set->scope.pinned) {
		host_affinity_get(&set->affinity);
		host_affinity_set(&set->scope.pin);
	}
	if (set->scope.options.delay_ms && !set->scope.calling_thread)
		scope_delay(&set->scope);
	pass_reset(set, set->pass);
	if (has_region(set))
		translator_region_reset(set->translation.region);
	resume(set);
	return 0;
}

/* Return: 0 if the set has been started, and may be stopped, paused or resumed by the caller. */
static inline int enter_live(struct steady_set *set)
{
	int result = set_enter(set);

	if (result)
		return result;
	if (set->state == SET_FORKED)
		return -ECHILD;
	/* A translated command is counted whole. */
	return !is_live(set) || (set->command.pid && set->pass->translated) ? -EINVAL : 0;
}

SET_CALL(int, steady_stop, (struct steady_set * set))
{
	KEEP_ERRNO;
	int result = enter_live(set);

	if (result)
		return result;
	set_abandon(set);
	set_end_run(set);
	return 0;
}

SET_CALL(int, steady_pause, (struct steady_set * set))
{
	KEEP_ERRNO;
	int result = enter_live(set);

	if (result || set->state != SET_RUNNING)
		return result ? result : -EINVAL;
	pause_running(set);
	return 0;
}

SET_CALL(int, steady_resume, (struct steady_set * set))
{
	KEEP_ERRNO;
	int result = enter_live(set);

	if (result || set->state != SET_PAUSED)
		return result ? result : -EINVAL;
	resume(set);
	return 0;
}
