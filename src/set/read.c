/* The calls that read a set. */
#include "set/set.h"

#define LAP_ATTEMPTS 3
#define LAP_SLACK_NS 50000

static void set_refresh(struct steady_set *set)
{
	if (set->state != SET_RUNNING)
		return;
	pass_sample(set, set->pass, false);
	if (set->pass->translated)
		set->translation.collected = false;
	set_prepare_fast_reads(set);
}

static void read_or_recall(struct steady_set *set, int index, struct steady_reading *reading)
{
	if (set->state == SET_FORKED || !runs_median(&set->slots[index], reading))
		slot_read(set, &set->slots[index], reading);
}

void set_prepare_fast_reads(struct steady_set *set)
{
	const struct pass *pass = set->pass;

	set->fast.ready = pass->counters && pass->counters->mapped && set->runs.wanted == 1 &&
			  !pass->translated && !(translator_epoch & 1);
	for (int i = 0; set->fast.ready && i < set->size; i++) {
		struct slot *slot = &set->slots[i];

		set->fast.ready = slot->event->kind == EVENT_HARDWARE &&
				  slot->event->term_count == 1 && slot->on_perf;
		if (set->fast.ready) {
			slot_read(set, slot, &set->fast.bases[i]);
			set->fast.ready = set->fast.bases[i].status == STEADY_COUNTED;
		}
	}
}

/* Return: whether the pages gave the @gains since the bases were read, with nothing lost. */
static inline bool read_fast(const struct steady_set *set, uint64_t *gains)
{
	return set && set->fast.ready && set->process == *identity_process_word &&
	       set->owner == identity_thread_word && set->pass->epoch == translator_epoch &&
	       counters_read_pages(set->pass->counters, gains);
}

static inline void complete(const struct steady_set *set, int index, const uint64_t *gains,
			    struct steady_reading *reading)
{
	*reading = set->fast.bases[index];
	reading->value += gains[set->slots[index].position.members[0]];
}

static __attribute__((noinline)) int read_range(struct steady_set *set, int first, int count,
						struct steady_reading *readings)
{
	KEEP_ERRNO;
	int result = set_enter(set);

	if (result)
		return result;
	set_refresh(set);
	for (int i = 0; i < count; i++)
		read_or_recall(set, first + i, &readings[i]);
	return 0;
}

SET_CALL(int, steady_read_all, (struct steady_set * set, struct steady_reading *readings))
{
	uint64_t gains[GROUP_MAX];

	if (!read_fast(set, gains))
		return read_range(set, 0, set ? set->size : 0, readings);
	for (int i = 0, size = set->size; i < size; i++)
		complete(set, i, gains, &readings[i]);
	return 0;
}

SET_CALL(int, steady_read_at,
	 (struct steady_set * set, size_t index, struct steady_reading *reading))
{
	uint64_t gains[GROUP_MAX];

	if (!set || index >= (size_t)set->size)
		return set ? -ENOENT : -EINVAL;
	if (!read_fast(set, gains))
		return read_range(set, (int)index, 1, reading);
	complete(set, (int)index, gains, reading);
	return 0;
}

SET_CALL(int, steady_read,
	 (struct steady_set * set, const char *event, struct steady_reading *reading))
{
	KEEP_ERRNO;

	if (!set || !event)
		return -EINVAL;
	return direct_steady_read_at(set, (size_t)event_list_find(&set->list, event), reading);
}

SET_CALL(int, steady_count, (struct steady_set * set, const char *event, uint64_t *value))
{
	struct steady_reading reading;
	int result = direct_steady_read(set, event, &reading);

	if (result || reading.status != STEADY_COUNTED)
		return result ? result : -ENODATA;
	*value = reading.value;
	return 0;
}

/* The caller times a lap by its return, so counts from before a preemption are taken again. */
static void refresh_promptly(struct steady_set *set)
{
	for (int attempt = 0; attempt < LAP_ATTEMPTS; attempt++) {
		uint64_t start = host_clock_ns(CLOCK_MONOTONIC), usual_ns = set->laps.refresh_ns;

		set_refresh(set);
		set->laps.refresh_ns = host_clock_ns(CLOCK_MONOTONIC) - start;
		if (!usual_ns || set->laps.refresh_ns <= 4 * usual_ns + LAP_SLACK_NS)
			return;
		if (attempt + 1 < LAP_ATTEMPTS)
			set->laps.refresh_ns = usual_ns;
	}
}

SET_CALL(int, steady_lap,
	 (struct steady_set * set, struct steady_reading *totals, struct steady_reading *laps))
{
	KEEP_ERRNO;
	int result = set_enter(set);

	if (result)
		return result;
	if (set->pass->counters)
		counters_end_turn(set->pass->counters);
	command_reap_orphans(set);
	refresh_promptly(set);
	for (int i = 0; i < set->size; i++) {
		struct slot *slot = &set->slots[i];
		struct evidence evidence;
		struct tally total;

		slot_gather(set, slot, &evidence);
		slot_judge(slot, &evidence, &totals[i]);
		total = evidence.tally;
		tally_subtract(&evidence.tally, &slot->lap_mark);
		if (slot_is_peak(slot) && !evidence.absence)
			evidence.absence = &cause_not_split;
		/* What earlier laps missed has turned up, and would pass for this lap's work. */
		if (total.gaps < slot->lap_mark.gaps)
			evidence.excess = slot->lap_mark.gap;
		slot_judge(slot, &evidence, &laps[i]);
		slot->lap_mark = total;
	}
	set->laps.any = true;
	if (set->pass->counters)
		counters_lap(set->pass->counters);
	return 0;
}

SET_CALL(size_t, steady_turns, (const struct steady_set *set))
{
	int groups = set->pass->hardware_groups;

	return set->scope.target.take_turns && groups ? groups : 1;
}

SET_CALL(int, steady_pass_turn, (struct steady_set * set))
{
	KEEP_ERRNO;
	int result = set_enter(set);

	if (result || !set->pass->counters)
		return result;
	counters_end_turn(set->pass->counters);
	counters_pass_turn(set->pass->counters);
	return 0;
}

SET_CALL(bool, steady_reads_in_user_space, (const struct steady_set *set))
{
	const struct pass *pass = set->pass;

	if (!pass->counters || !pass->counters->mapped || pass->translated ||
	    set->scope.under_translator)
		return false;
	for (int i = 0; i < set->size; i++)
		if (set->slots[i].source && set->slots[i].event->kind != EVENT_HARDWARE)
			return false;
	return true;
}

/* Return: a number that grows whenever an event loses time or work. */
static uint64_t peek_slots(struct steady_set *set, const uint64_t *gains, uint64_t *values)
{
	uint64_t losses = 0;

	for (int i = 0; i < set->size; i++) {
		struct slot *slot = &set->slots[i];
		struct evidence evidence;

		values[i] = 0;
		if (!slot->source || &set->passes[slot->pass] != set->pass)
			continue;
		slot_gather(set, slot, &evidence);
		values[i] = evidence.tally.value;
		for (int j = 0; gains && j < slot->event->term_count; j++)
			values[i] += slot->event->terms[j].subtract
					     ? -gains[slot->position.members[j]]
					     : gains[slot->position.members[j]];
		losses += evidence.tally.gaps + evidence.tally.expected_ns -
			  evidence.tally.running_ns;
		if (evidence.absence || evidence.shortfall || evidence.excess)
			losses += set->laps.peeked_losses + 1;
	}
	return losses;
}

static __attribute__((noinline)) int peek_slowly(struct steady_set *set, uint64_t *values)
{
	KEEP_ERRNO;
	uint64_t gains[GROUP_MAX], before;
	int result = set_enter(set);
	bool from_pages;

	if (result || set->state == SET_FORKED || !set->pass->begun)
		return result ? result : set->state == SET_FORKED ? -ECHILD : -EINVAL;
	from_pages = set->state == SET_RUNNING && direct_steady_reads_in_user_space(set) &&
		     set->pass->epoch == translator_epoch && !(translator_epoch & 1) &&
		     counters_read_pages(set->pass->counters, gains);
	if (!from_pages)
		set_refresh(set);
	before = set->laps.peeked_losses;
	set->laps.peeked_losses = peek_slots(set, from_pages ? gains : NULL, values);
	return set->laps.peeked_losses != before;
}

SET_CALL(int, steady_peek, (struct steady_set * set, uint64_t *values))
{
	uint64_t gains[GROUP_MAX];

	if (!read_fast(set, gains))
		return peek_slowly(set, values);
	for (int i = 0, size = set->size; i < size; i++)
		values[i] = set->fast.bases[i].value + gains[set->slots[i].position.members[0]];
	return 0;
}

SET_CALL(size_t, steady_metrics,
	 (const struct steady_set *set, const struct steady_reading *readings,
	  struct steady_metric metrics[STEADY_MAX_METRICS]))
{
	int count = set->metric_count < STEADY_MAX_METRICS ? set->metric_count : STEADY_MAX_METRICS;

	for (int i = 0; i < count; i++) {
		const struct metric_match *match = &set->metrics[i];

		metrics[i] = (struct steady_metric){ .name = match->metric->name,
						     .unit = match->metric->unit,
						     .numerator = match->numerator,
						     .denominator = match->denominator };
		metrics[i].status =
			metric_compute(match->metric, &readings[match->numerator],
				       &readings[match->denominator], &metrics[i].value);
	}
	return count;
}
