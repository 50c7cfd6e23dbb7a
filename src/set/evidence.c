/* Gathering what the sources know of one event. */
#include <string.h>

#include "set/set.h"

static const struct selection everything = { .cpu = -1, .tid = -1 };

bool slot_measures_cost(const struct slot *slot)
{
	const struct event *event = slot->event;
	size_t length = event->id ? strlen(event->id) : 0, suffix = strlen("cycles");

	return event->kind != EVENT_HARDWARE ||
	       (length >= suffix && strcmp(event->id + length - suffix, "cycles") == 0);
}

const struct cause *cause_of_gap(const struct translator_gap *gap, struct cause *words)
{
	if (!gap)
		return NULL;
	*words = (struct cause){ gap->cause, gap->detail, gap->remedy };
	return words;
}

void set_collect(struct steady_set *set)
{
	struct translation *translation = &set->translation;
	const struct translator_gap *gap = &translation->result.gap;

	if (translation->collected)
		return;
	if (translation->region)
		translator_region_read(translation->region, &translation->result);
	else
		translator_run_read(translation->run, &translation->result);
	cause_of_gap(gap, &translation->gap);
	translation->collected = true;
}

static const struct cause *find_absence(const struct steady_set *set, const struct slot *slot)
{
	const struct translation *translation = &set->translation;
	const struct pass *pass = &set->passes[slot->pass];

	if (slot->absence)
		return slot->absence;
	if (set->state == SET_FORKED)
		return &cause_forked;
	if (!pass->begun)
		return set->passes[0].begun ? &cause_not_run : &cause_not_started;
	if (set->command.ended_early)
		return &cause_ended_early;
	if (slot->source == STEADY_SOURCE_TRANSLATOR) {
		if (!translation->region && !translation->run)
			return translation->failure ? &translation->failure->cause
						    : &cause_unreadable;
		return set->command.pid && set->pass == pass ? &cause_still_running : NULL;
	}
	if (slot->on_perf && slot->usage == USAGE_NONE && !pass->counters)
		return pass->failure ? &pass->failure->cause : &cause_unreadable;
	return NULL;
}

/* Return: those of the slot's silent terms that have not moved in this run either. */
static unsigned still_silent(const struct steady_set *set, const struct slot *slot)
{
	const struct counters *counters = set->passes[slot->pass].counters;
	unsigned silent = slot->silent_terms;
	struct tally term;

	for (int i = 0; silent && slot->on_perf && counters && i < slot->event->term_count; i++)
		if (counters_sum(counters, slot->position.group, slot->position.members[i],
				 &everything, &term) &&
		    term.value)
			silent &= ~(1U << i);
	return silent;
}

bool slot_circumstances(const struct steady_set *set, const struct slot *slot,
			struct evidence *evidence)
{
	const struct pass *pass = &set->passes[slot->pass];
	bool translating = pass->translated && (set->translation.region || set->translation.run);

	*evidence = (struct evidence){
		.absence = find_absence(set, slot),
		.shortfall = slot->shortfall,
		.excess = slot->excess,
		.doubt = still_silent(set, slot) ? &cause_filtered : NULL,
		.starved =
			pass->hardware_groups > 1 && !slot->busy ? &cause_never_ran : &cause_busy,
	};
	if (!evidence->absence && slot_is_native(slot) &&
	    (translating || pass->overlapped || set->scope.under_translator)) {
		if (slot_measures_cost(slot))
			evidence->excess =
				cause_translated(set->scope.options.scope == STEADY_SCOPE_COMMAND);
		else
			evidence->absence = cause_beside_translator(set->scope.options.scope ==
								    STEADY_SCOPE_COMMAND);
	}
	return !evidence->absence;
}

bool slot_sum_counters(const struct steady_set *set, const struct slot *slot,
		       const struct selection *selection, struct tally *tally)
{
	const struct counters *counters = set->passes[slot->pass].counters;
	const struct group_position *position = &slot->position;

	if (!slot->on_perf || !counters ||
	    !counters_sum(counters, position->group, position->members[0], selection, tally))
		return false;
	for (int i = 1; i < slot->event->term_count; i++) {
		struct tally term;

		counters_sum(counters, position->group, position->members[i], selection, &term);
		tally_combine(tally, &term, slot->event->terms[i].subtract);
	}
	return true;
}

static void gather_usage(const struct steady_set *set, const struct slot *slot,
			 struct evidence *evidence)
{
	const struct pass *pass = &set->passes[slot->pass];
	struct tally *tally = &evidence->tally, user_mode;

	*tally = pass->usage[slot->usage];
	if (pass->usage_short)
		evidence->shortfall = &cause_usage_short;
	/* It is then a bound on neither side, so only perf's count of user mode is left. */
	if (pass->usage_early) {
		evidence->shortfall = &cause_usage_short;
		tally->value =
			slot_sum_counters(set, slot, &everything, &user_mode) ? user_mode.value : 0;
		return;
	}
	if ((tally->gaps || evidence->shortfall) &&
	    slot_sum_counters(set, slot, &everything, &user_mode) && user_mode.value > tally->value)
		tally->value = user_mode.value;
}

void slot_take_translated(const struct steady_set *set, const struct slot *slot,
			  const uint64_t *counts, struct evidence *evidence)
{
	const struct translation *translation = &set->translation;
	const struct translator_result *result = &translation->result;
	int flow = slot->event->flow;

	evidence->tally.value = event_from_flows(slot->event, counts);
	if (result->absences[flow])
		evidence->absence = cause_of_gap(result->absences[flow], &evidence->words);
	else if (translation->gap.cause)
		evidence->shortfall = &translation->gap;
	else if (result->shortfalls[flow])
		evidence->shortfall = cause_of_gap(result->shortfalls[flow], &evidence->words);
}

enum steady_source slot_shown_source(const struct slot *slot)
{
	bool is_model = slot->source == STEADY_SOURCE_TRANSLATOR &&
			event_flows(slot->event) & TRANSLATOR_MODEL_EVENTS;

	return is_model ? STEADY_SOURCE_MODEL : slot->source;
}

/* The kernel's work on the logs of execs falls within the target's time. */
static bool includes_logging(const struct steady_set *set, const struct slot *slot,
			     const struct tally *tally)
{
	const struct counters *counters = set->passes[slot->pass].counters;
	bool is_time =
		slot->event->kind == EVENT_WALL_TIME || usage_item_of(slot->event) == USAGE_TIME;

	if (!counters || !tally->value ||
	    !(is_time || (slot->event->kind == EVENT_HARDWARE && slot->modes & EVENT_KERNEL)))
		return false;
	return execs_cost_ns(&counters->execs) > (is_time ? tally->value : tally->expected_ns) / 10;
}

void slot_gather(struct steady_set *set, struct slot *slot, struct evidence *evidence)
{
	struct translation *translation = &set->translation;
	struct tally *tally = &evidence->tally;

	if (!slot_circumstances(set, slot, evidence))
		return;
	slot->silent_terms = still_silent(set, slot);
	if (slot->source == STEADY_SOURCE_TRANSLATOR) {
		set_collect(set);
		slot_take_translated(set, slot, translation->result.counts, evidence);
	} else if (slot->usage != USAGE_NONE) {
		gather_usage(set, slot, evidence);
	} else if (!slot_sum_counters(set, slot, &everything, tally)) {
		tally->value = set->passes[slot->pass].wall_ns;
	}
	if (!evidence->excess && slot_is_native(slot) && includes_logging(set, slot, tally))
		evidence->excess = &cause_logging;
	/* A difference of two counters can dip, as they are not read at one instant. */
	if (tally->value < slot->highest)
		tally->value = slot->highest;
	slot->highest = tally->value;
}

void slot_judge(const struct slot *slot, const struct evidence *evidence,
		struct steady_reading *reading)
{
	reading->event = slot->event->name;
	reading->unit = slot->event->unit;
	reading->source = slot_shown_source(slot);
	reading_judge(evidence, reading);
}

void slot_read(struct steady_set *set, struct slot *slot, struct steady_reading *reading)
{
	struct evidence evidence;

	slot_gather(set, slot, &evidence);
	slot_judge(slot, &evidence, reading);
}

SET_CALL(int, steady_forecast,
	 (struct steady_set * set, size_t index, struct steady_reading *reading))
{
	struct evidence evidence;
	const struct slot *slot;
	const struct pass *pass;

	if (!set || index >= (size_t)set->size)
		return set ? -ENOENT : -EINVAL;
	slot = &set->slots[index];
	pass = &set->passes[slot->pass];
	evidence = (struct evidence){
		.tally = { .expected_ns = 1, .running_ns = 1 },
		.absence = slot->absence ? slot->absence : slot->busy,
		.shortfall = slot->shortfall,
		.excess =
			(pass->translated || set->scope.under_translator) && slot_is_native(slot)
				? cause_translated(set->scope.options.scope == STEADY_SCOPE_COMMAND)
				: slot->excess,
	};
	if (slot->on_perf && slot->usage == USAGE_NONE && pass->failure)
		evidence.absence = &pass->failure->cause;
	if (slot->source == STEADY_SOURCE_TRANSLATOR && set->translation.failure)
		evidence.absence = &set->translation.failure->cause;
	if (slot->on_perf && slot->event->kind == EVENT_HARDWARE)
		evidence.tally.expected_ns = pass->hardware_groups;
	slot_judge(slot, &evidence, reading);
	return 0;
}
