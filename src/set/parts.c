/* Readings split by CPU, kind of core, thread or program. */
#include <stdlib.h>
#include <string.h>

#include "set/set.h"

void parts_forget(struct steady_set *set)
{
	free(set->parts.threads.items);
	free(set->parts.programs.items);
	set->parts.threads = set->parts.programs = (struct part_rows){ 0 };
}

static void add_thread_row(const struct translator_row *given, void *context)
{
	struct part_rows *rows = context;

	if (array_append(rows, .part = { -1, given->pid, given->tid, given->program }))
		memcpy(rows->items[rows->count - 1].counts, given->counts,
		       sizeof(rows->items->counts));
	else
		rows->incomplete = true;
}

static int by_process_then_order(const void *left, const void *right)
{
	const struct part_row *a = left, *b = right;

	return a->part.pid != b->part.pid ? a->part.pid - b->part.pid : a->order - b->order;
}

static int by_order(const void *left, const void *right)
{
	return ((const struct part_row *)left)->order - ((const struct part_row *)right)->order;
}

/* A process begins a program with a row for its first thread; the other threads' rows follow. */
static void merge_threads(struct part_rows *rows)
{
	size_t count = 0;

	for (size_t i = 0; i < rows->count; i++)
		rows->items[i].order = (int)i;
	array_sort(rows, by_process_then_order);
	for (size_t i = 0; i < rows->count; i++) {
		const struct part_row *row = &rows->items[i];
		struct part_row *program = count ? &rows->items[count - 1] : NULL;

		if (program && program->part.pid == row->part.pid &&
		    row->part.tid != row->part.pid) {
			for (int event = 0; event < TRANSLATOR_EVENT_COUNT; event++)
				program->counts[event] += row->counts[event];
		} else {
			rows->items[count] = *row;
			rows->items[count++].part.tid = -1;
		}
	}
	rows->count = count;
	array_sort(rows, by_order);
}

/* Return: NULL if these parts do not come from a translated command. */
static const struct part_rows *translated_rows(struct steady_set *set, enum steady_part_kind kind)
{
	const struct steady_options *options = &set->scope.options;
	bool programs = kind == STEADY_PART_PROCESS;
	struct part_rows *rows = programs ? &set->parts.programs : &set->parts.threads;

	if (!set->translation.run || set->command.pid ||
	    !(programs ? options->per_process : kind == STEADY_PART_THREAD && options->per_thread))
		return NULL;
	if (!rows->listed) {
		translator_run_rows(set->translation.run, add_thread_row, rows);
		/* A program's sum would lack the threads for which there was no memory. */
		if (rows->incomplete)
			rows->count = 0;
		if (programs)
			merge_threads(rows);
		rows->listed = true;
	}
	return rows;
}

static const struct counters *first_counters(const struct steady_set *set)
{
	for (int i = 0; i < set->pass_count; i++)
		if (set->passes[i].counters)
			return set->passes[i].counters;
	return NULL;
}

/* Return: the CPU of part @index, or -1 with @count set to how many there are. */
static int find_cpu(const struct counters *counters, size_t index, size_t *count)
{
	*count = 0;
	for (int i = 0; i < counters->cpu_count; i++) {
		const struct target_part *part = &counters->parts[i];

		if ((part->ever_open || counters->target.process) && (*count)++ == index)
			return part->place.cpu;
	}
	return -1;
}

SET_CALL(size_t, steady_part_count, (struct steady_set * set, enum steady_part_kind kind))
{
	KEEP_ERRNO;
	const struct part_rows *rows = translated_rows(set, kind);
	const struct counters *counters = first_counters(set);
	size_t count = 0;

	if (rows || !counters)
		return rows ? rows->count : 0;
	if (kind == STEADY_PART_CPU && set->scope.options.per_cpu)
		find_cpu(counters, SIZE_MAX, &count);
	else if (kind == STEADY_PART_THREAD && set->scope.options.per_thread)
		count = counters->threads.count;
	else if (kind == STEADY_PART_CORE_TYPE && counters->has_hardware && pmus_core()->count > 1)
		count = pmus_core()->count;
	return count;
}

/* Lost time belongs to no kind of core in particular, so each raw part is then a lower bound. */
static bool narrow_to_core_type(const struct slot *slot, int pmu, struct evidence *evidence)
{
	struct tally *tally = &evidence->tally;

	tally->value = tally->raw[pmu];
	if (tally->running_ns < tally->expected_ns)
		evidence->shortfall = &cause_multiplexed;
	return slot->event->kind == EVENT_HARDWARE && slot->event->terms[0].codes[pmu].valid;
}

static void read_part(const struct steady_set *set, const struct slot *slot,
		      const struct part_row *row, const struct selection *selection, int pmu,
		      struct steady_reading *reading)
{
	struct evidence evidence;
	bool split = true;

	if (!slot_circumstances(set, slot, &evidence)) {
		slot_judge(slot, &evidence, reading);
		return;
	}
	if (row) {
		split = slot->source == STEADY_SOURCE_TRANSLATOR &&
			slot->event->flow < (int)TRANSLATOR_EVENT_COUNT;
		evidence.tally.value = split ? event_from_flows(slot->event, row->counts) : 0;
		evidence.shortfall = set->translation.gap.cause ? &set->translation.gap : NULL;
	} else if (!slot_sum_counters(set, slot, selection, &evidence.tally)) {
		split = false;
	} else if (pmu >= 0) {
		split = narrow_to_core_type(slot, pmu, &evidence);
	} else if (slot->usage != USAGE_NONE) {
		evidence.shortfall = &cause_user_mode_part;
	}
	if (!split)
		evidence.absence = &cause_not_split;
	slot_judge(slot, &evidence, reading);
}

SET_CALL(int, steady_part_read,
	 (struct steady_set * set, enum steady_part_kind kind, size_t index,
	  struct steady_part *part, struct steady_reading *totals, struct steady_reading *laps))
{
	KEEP_ERRNO;
	const struct part_row *row = NULL;
	int pmu = -1, result = set_enter(set);
	size_t count;

	if (result || index >= direct_steady_part_count(set, kind))
		return result ? result : -ENOENT;
	*part = (struct steady_part){ -1, -1, -1, "" };
	if (translated_rows(set, kind)) {
		row = &translated_rows(set, kind)->items[index];
		*part = row->part;
	} else if (kind == STEADY_PART_CPU) {
		part->cpu = find_cpu(first_counters(set), index, &count);
	} else if (kind == STEADY_PART_THREAD) {
		part->pid = set->scope.target.place.pid;
		part->tid = first_counters(set)->threads.items[index];
	} else {
		pmu = (int)index;
		part->name = pmus_core()->pmus[pmu].name;
	}
	for (int i = 0; i < set->size; i++) {
		read_part(set, &set->slots[i], row,
			  &(struct selection){ part->cpu, part->tid, false }, pmu, &totals[i]);
		if (laps)
			read_part(set, &set->slots[i], row,
				  &(struct selection){ part->cpu, part->tid, true }, pmu, &laps[i]);
	}
	return 0;
}
