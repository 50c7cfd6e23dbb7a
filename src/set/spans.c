/* Readings of the spans that a translated command named. */
#include "set/set.h"

static size_t spans_of(struct steady_set *set, const struct translator_span **spans)
{
	if (!set || !set->translation.run || set->command.pid)
		return 0;
	set_collect(set);
	return translator_run_spans(set->translation.run, spans);
}

size_t steady_span_count(struct steady_set *set)
{
	KEEP_ERRNO;
	const struct translator_span *spans;

	return spans_of(set, &spans);
}

static void read_slot(struct steady_set *set, const struct slot *slot,
		      const struct translator_span *span, struct steady_reading *reading)
{
	struct evidence evidence;
	struct cause absence, excess;

	if (slot->source != STEADY_SOURCE_TRANSLATOR || slot_is_peak(slot)) {
		evidence = (struct evidence){ .absence = slot->absence ? slot->absence
								       : &cause_not_split };
	} else if (slot_circumstances(set, slot, &evidence)) {
		slot_take_translated(set, slot, span->counts, &evidence);
		if (span->absence)
			evidence.absence = cause_of_gap(span->absence, &absence);
		evidence.excess = cause_of_gap(span->excess, &excess);
	}
	slot_judge(slot, &evidence, reading);
}

int steady_span_read(struct steady_set *set, size_t index, struct steady_span *span,
		     struct steady_reading *readings)
{
	KEEP_ERRNO;
	const struct translator_span *spans;

	if (index >= spans_of(set, &spans))
		return set ? -ENOENT : -EINVAL;
	*span = (struct steady_span){ spans[index].name, spans[index].iterations };
	for (int i = 0; readings && i < set->size; i++)
		read_slot(set, &set->slots[i], &spans[index], &readings[i]);
	return 0;
}
