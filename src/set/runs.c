/* Passes and repeats: what several runs of the same work add up to. */
#include <stdlib.h>

#include "set/set.h"

void runs_forget(struct steady_set *set)
{
	set->runs.done = 0;
	for (int i = 0; i < set->slot_count; i++) {
		set->slots[i].history.count = 0;
		set->slots[i].history.recorded = false;
	}
	for (int i = 0; i < set->pass_count; i++)
		set->passes[i].begun = false;
}

static void insert(struct history *history, uint64_t value)
{
	unsigned at = history->count++;

	for (; at && history->values[at - 1] > value; at--)
		history->values[at] = history->values[at - 1];
	history->values[at] = value;
}

/* A run's words may go with it, so the history keeps a copy. */
static void keep_as_worst(struct history *history, const struct steady_reading *reading)
{
	history->worst = *reading;
	if (!reading->cause)
		return;
	free(history->note);
	history->note = note_from_words(reading->cause, reading->detail, reading->remedy);
	history->worst.cause = history->note ? history->note->cause.cause : "no-memory";
	history->worst.detail = history->note ? history->note->cause.detail : "";
	history->worst.remedy = history->note ? history->note->cause.remedy : "";
}

/* A run that gave no value is left out, unless none gave one. */
static void record(struct history *history, const struct steady_reading *reading)
{
	const struct steady_reading before = history->worst;
	bool first = !history->count;

	history->recorded = true;
	if (reading->status == STEADY_MISSING) {
		if (first)
			keep_as_worst(history, reading);
		return;
	}
	insert(history, reading->value);
	if (first || reading->status > before.status)
		keep_as_worst(history, reading);
	if (!first) {
		history->worst.status = steady_status_combine(before.status, reading->status);
		history->worst.coverage =
			before.coverage < reading->coverage ? before.coverage : reading->coverage;
	}
}

void runs_record(struct steady_set *set)
{
	for (int i = 0; i < set->slot_count; i++) {
		struct steady_reading reading;

		if (&set->passes[set->slots[i].pass] != set->pass)
			continue;
		slot_read(set, &set->slots[i], &reading);
		record(&set->slots[i].history, &reading);
	}
}

static struct steady_spread spread_of(const uint64_t *sorted, unsigned count)
{
	uint64_t low, high;

	if (!count)
		return (struct steady_spread){ 0 };
	low = sorted[(count - 1) / 2];
	high = sorted[count / 2];
	return (struct steady_spread){ count, sorted[0], low + (high - low) / 2,
				       sorted[count - 1] };
}

bool runs_median(const struct slot *slot, struct steady_reading *reading)
{
	if (!slot->history.recorded)
		return false;
	*reading = slot->history.worst;
	reading->value = spread_of(slot->history.values, slot->history.count).median;
	return true;
}

SET_CALL(bool, steady_next_run, (struct steady_set * set))
{
	return set && set->runs.done && set->runs.done < set->runs.wanted;
}

int steady_measure(struct steady_set *set, void (*function)(void *context), void *context)
{
	int result;

	do {
		result = steady_start(set);
		if (result)
			return result;
		function(context);
		result = steady_stop(set);
	} while (!result && steady_next_run(set));
	return result;
}

SET_CALL(int, steady_spread, (struct steady_set * set, size_t index, struct steady_spread *spread))
{
	struct steady_reading reading;
	int result = direct_steady_read_at(set, index, &reading);

	if (result)
		return result;
	if (set->runs.wanted > 1)
		*spread = spread_of(set->slots[index].history.values,
				    set->slots[index].history.count);
	else
		*spread = spread_of(&reading.value, reading.status != STEADY_MISSING);
	return 0;
}

static int by_value(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

SET_CALL(void, steady_runs, (struct steady_set * set, struct steady_runs *runs))
{
	KEEP_ERRNO;
	struct history all = { 0 };

	*runs = (struct steady_runs){ .passes = set->pass_count,
				      .repeats = set->scope.options.repeats,
				      .done = set->runs.done };
	if (set->slot_count == set->size)
		return;
	all.values = calloc(set->runs.wanted, sizeof(uint64_t));
	for (int i = set->size; all.values && i < set->slot_count; i++)
		for (unsigned j = 0; j < set->slots[i].history.count; j++)
			all.values[all.count++] = set->slots[i].history.values[j];
	if (all.count)
		qsort(all.values, all.count, sizeof(uint64_t), by_value);
	runs->shared_event = set->slots[set->size].event->name;
	runs->shared = spread_of(all.values, all.count);
	free(all.values);
}
