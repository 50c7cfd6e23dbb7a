/* Opening and closing a set. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "set/set.h"

#define USUAL_EVENTS                                                                   \
	"instructions,cycles,branches,branch-misses,task-clock,wall-time,page-faults," \
	"context-switches,cpu-migrations"
#define USUAL_TRANSLATED_EVENTS                                                           \
	"instructions,branches,conditional-branches,calls,syscalls,cycles,branch-misses," \
	"task-clock,wall-time,page-faults,context-switches"
/* Stable results are saved to be compared, and a comparison needs this to see a bigger copy. */
#define USUAL_STABLE_EVENTS USUAL_TRANSLATED_EVENTS ",rep-iterations"

/* Parse @events and choose their sources. */
static int take_events(struct steady_set *set, const char *events, struct steady_error *error)
{
	int result = event_list_parse(events, &set->list, error);

	if (result)
		return result;
	set->slots = calloc(set->list.count, sizeof(struct slot));
	if (!set->slots)
		return error_no_memory(error);
	set->size = set->slot_count = set->list.count;
	for (int i = 0; i < set->size; i++)
		set->slots[i].event = &set->list.events[i];
	return sources_choose_all(set) ? error_no_memory(error) : 0;
}

static void drop_events(struct steady_set *set)
{
	for (int i = 0; i < set->slot_count; i++) {
		free(set->slots[i].note);
		free(set->slots[i].history.values);
		free(set->slots[i].history.note);
	}
	free(set->slots);
	event_list_free(&set->list);
	set->slots = NULL;
	set->size = set->slot_count = 0;
	set->translation.request = (struct translator_request){ 0 };
}

static bool counts_in_full(const struct steady_set *set, const struct slot *slot)
{
	if (slot->absence || slot->shortfall || slot->busy)
		return false;
	/* Procfs has these only for tasks that are alive. */
	if (slot->usage == USAGE_MIGRATIONS && !set->scope.calling_thread)
		return false;
	return slot->source == STEADY_SOURCE_TRANSLATOR || !set->translation.request.events ||
	       set->scope.options.rerun;
}

/* Take those of the usual events that can be counted in full, or all of them if none can. */
static int take_usual_events(struct steady_set *set, struct steady_error *error)
{
	char events[sizeof(USUAL_STABLE_EVENTS) + 1] = "";
	int result = take_events(set, USUAL_EVENTS, error);
	size_t length = 0;

	if (!result && set->translation.request.events) {
		drop_events(set);
		result = take_events(set,
				     set->scope.options.stable ? USUAL_STABLE_EVENTS
							       : USUAL_TRANSLATED_EVENTS,
				     error);
	}
	for (int i = 0; !result && i < set->size; i++)
		if (counts_in_full(set, &set->slots[i]))
			length += sprintf(events + length, ",%s", set->slots[i].event->name);
	if (!length || strcmp(events, ",wall-time") == 0)
		return result;
	drop_events(set);
	return take_events(set, events + 1, error);
}

static int make_room(struct steady_set *set)
{
	set->metrics = calloc(set->size, sizeof(*set->metrics));
	set->fast.bases = calloc(set->size, sizeof(*set->fast.bases));
	if (!set->metrics || !set->fast.bases)
		return -ENOMEM;
	set->metric_count = metrics_match(&set->list, set->metrics);
	for (int i = 0; set->runs.wanted > 1 && i < set->slot_count; i++) {
		set->slots[i].history.values = calloc(set->scope.options.repeats, sizeof(uint64_t));
		if (!set->slots[i].history.values)
			return -ENOMEM;
	}
	return 0;
}

struct steady_set *set_prepare(const char *events, const struct steady_options *options, bool rerun,
			       struct steady_error *error)
{
	struct steady_set *set = calloc(1, sizeof(*set));
	int result;

	if (!set) {
		error_no_memory(error);
		return NULL;
	}
	set->process = identity_process();
	result = scope_open(&set->scope, options, error);
	set->scope.options.rerun |= rerun;
	if (!result)
		result = events ? take_events(set, events, error) : take_usual_events(set, error);
	if (!result && (layout_passes(set) || make_room(set)))
		result = error_no_memory(error);
	if (!result)
		return set;
	direct_steady_close(set);
	return NULL;
}

static void open_region(struct translation *translation)
{
	struct translator_gap why;

	translation->region = translator_region_open(&translation->request, &why);
	if (!translation->region)
		translation->failure = note_from_words(why.cause, why.detail, why.remedy);
}

/* Touch the code and data of a stop and a read, so that no region pays for their page faults. */
static void warm_up(struct steady_set *set, struct pass *pass)
{
	struct steady_reading reading;

	pass_reset(set, pass);
	pass_resume(set, pass);
	pass_sample(set, pass, true);
	for (int i = 0; i < set->size; i++)
		if (slot_is_native(&set->slots[i]) && &set->passes[set->slots[i].pass] == pass)
			slot_read(set, &set->slots[i], &reading);
	pass->begun = false;
}

SET_CALL(struct steady_set *, steady_open,
	 (const char *events, const struct steady_options *options, struct steady_error *error))
{
	KEEP_ERRNO;
	struct steady_set *set = set_prepare(events, options, false, error);

	if (!set || set->scope.options.scope == STEADY_SCOPE_COMMAND)
		return set;
	if (set->translation.request.events)
		open_region(&set->translation);
	for (int i = 0; i < set->pass_count; i++) {
		pass_open(set, &set->passes[i]);
		if (set->scope.calling_thread)
			warm_up(set, &set->passes[i]);
	}
	return set;
}

SET_CALL(void, steady_close, (struct steady_set * set))
{
	KEEP_ERRNO;

	if (!set)
		return;
	if (set_enter(set) == 0)
		set_abandon(set);
	for (int i = 0; i < set->pass_count; i++) {
		counters_close(set->passes[i].counters);
		free(set->passes[i].groups.groups);
		free(set->passes[i].failure);
	}
	parts_forget(set);
	if (set->translation.region)
		translator_region_close(set->translation.region);
	if (set->translation.run)
		translator_run_close(set->translation.run);
	free(set->translation.failure);
	drop_events(set);
	event_list_free(&set->shared);
	scope_close(&set->scope);
	free(set->passes);
	free(set->metrics);
	free(set->fast.bases);
	free(set);
}

SET_CALL(size_t, steady_size, (const struct steady_set *set))
{
	return set ? set->size : 0;
}

SET_CALL(const char *, steady_scope_text, (const struct steady_set *set))
{
	return set->scope.text;
}

SET_CALL(int, steady_target_fd, (const struct steady_set *set))
{
	return set->scope.pidfd >= 0 ? set->scope.pidfd : -ENOENT;
}

SET_CALL(bool, steady_target_ended, (struct steady_set * set))
{
	KEEP_ERRNO;

	return scope_target_ended(&set->scope);
}
