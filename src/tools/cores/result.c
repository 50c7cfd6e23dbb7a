#include "tools/cores/result.h"

#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct owned {
	struct owned *next;
	uint64_t data[];
};

void facts_init(struct core_facts *facts)
{
	memset(facts, 0, sizeof(*facts));
	memset(facts, 0xff, offsetof(struct core_facts, type));
}

struct idle_state *facts_add_idle_state(struct core_facts *facts, const char *name)
{
	if (facts->idle_state_count == MAX_IDLE_STATES)
		return NULL;

	struct idle_state *state = &facts->idle_states[facts->idle_state_count++];

	(void)snprintf(state->name, sizeof(state->name), "%s", name);
	return state;
}

static void keep_lower(uint64_t *figure, uint64_t other)
{
	*figure = other < *figure ? other : *figure;
}

void facts_merge(struct core_facts *facts, const struct core_facts *more)
{
	keep_lower(&facts->fault_ns, more->fault_ns);
	keep_lower(&facts->arithmetic_ns, more->arithmetic_ns);
	figure_add(&facts->sibling_busy_ticks, more->sibling_busy_ticks);
	figure_add(&facts->sibling_ticks, more->sibling_ticks);
	for (int phase = 0; phase < CALL_PHASES; phase++) {
		keep_lower(&facts->translated[phase], more->translated[phase]);
		figure_add(&facts->interrupts[phase], more->interrupts[phase]);
		for (size_t i = 0; i < facts->idle_state_count; i++)
			figure_add(&facts->idle_states[i].entries[phase],
				   more->idle_states[i].entries[phase]);
	}
}

void *result_allocate(struct result *result, size_t size)
{
	struct owned *block = calloc(1, sizeof(*block) + size);

	if (!block) {
		result->exhausted = true;
		return NULL;
	}
	block->next = result->owned;
	result->owned = block;
	return block->data;
}

const char *result_text(struct result *result, const char *format, ...)
{
	char text[1024];
	va_list arguments;

	va_start(arguments, format);
	(void)vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);

	size_t size = strlen(text) + 1;
	char *copy = result_allocate(result, size);

	return copy ? memcpy(copy, text, size) : "";
}

struct result *result_new(const char *name)
{
	struct result *result = calloc(1, sizeof(*result));

	if (!result)
		return NULL;
	result->shown.name = result_text(result, "%s", name ? name : "call");
	result->shown.held_latency_us = STEADY_UNKNOWN;
	result->reference_hz = STEADY_UNKNOWN;
	return result;
}

void steady_cores_free(struct steady_cores *cores)
{
	struct result *result = (struct result *)cores;

	if (!result)
		return;
	for (struct owned *block = result->owned, *next; block; block = next) {
		next = block->next;
		free(block);
	}
	free(result->cores);
	free(result->rows);
	free(result->labels.items);
	free(result);
}

int result_find_event(const struct result *result, const char *name)
{
	for (size_t i = 0; i < result->shown.event_count; i++)
		if (strcasecmp(result->events[i].name, name) == 0)
			return (int)i;
	return -1;
}

static const char *copy_text(struct result *result, const char *text)
{
	return text && *text ? result_text(result, "%s", text) : NULL;
}

int result_add_event(struct result *result, const struct steady_cores_event *event,
		     struct steady_error *error)
{
	int index = result_find_event(result, event->name);

	if (index >= 0 && ((event->cause && *event->cause) || !result->events[index].cause))
		return index;
	if (index < 0 && result->shown.event_count == MAX_EVENTS)
		return error_set(error, E2BIG, "too-many-events",
				 "a result holds at most %d events", MAX_EVENTS);
	if (index < 0)
		index = (int)result->shown.event_count++;
	result->events[index] = (struct steady_cores_event){
		.name = result_text(result, "%s", event->name),
		.cause = copy_text(result, event->cause),
		.detail = copy_text(result, event->detail),
		.remedy = copy_text(result, event->remedy),
	};
	return index;
}

size_t result_core_position(const struct result *result, int cpu)
{
	size_t low = 0, high = result->shown.core_count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (result->cores[middle]->shown.cpu < cpu)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct core *result_core(struct result *result, int cpu)
{
	size_t count = result->shown.core_count, at = result_core_position(result, cpu);

	if (at < count && result->cores[at]->shown.cpu == cpu)
		return result->cores[at];

	struct core *core = result_allocate(result, sizeof(*core));
	struct core **cores = core ? reallocarray(result->cores, count + 1, sizeof(void *)) : NULL;

	if (!cores)
		return NULL;
	memmove(cores + at + 1, cores + at, (count - at) * sizeof(void *));
	cores[at] = core;
	core->shown.cpu = cpu;
	facts_init(&core->facts);
	result->cores = cores;
	result->shown.core_count++;
	return core;
}

static size_t row_words(const struct result *result)
{
	return SAMPLE_WORDS + result->shown.event_count;
}

static int make_room(struct result *result, struct steady_error *error)
{
	if (result->shown.sample_count == MAX_SAMPLES)
		return error_set(error, E2BIG, "too-many-samples",
				 "a result holds at most %d samples", MAX_SAMPLES);
	if (result->shown.sample_count < result->row_capacity)
		return 0;

	size_t capacity = result->row_capacity ? 2 * result->row_capacity : 1024;
	uint64_t *rows = reallocarray(result->rows, capacity, row_words(result) * sizeof(*rows));

	if (!rows)
		return error_no_memory(error);
	result->rows = rows;
	result->row_capacity = capacity;
	return 0;
}

int result_add_sample(struct result *result, const struct steady_sample *sample,
		      const uint64_t *counts, const int *indexes, size_t count,
		      struct steady_error *error)
{
	int status = make_room(result, error);

	if (status < 0)
		return status;
	if (!result_core(result, (int)sample->cpu))
		return error_no_memory(error);

	uint64_t *row = result->rows + result->shown.sample_count++ * row_words(result);

	memcpy(row, sample, sizeof(*sample));
	memset(row + SAMPLE_WORDS, 0xff, result->shown.event_count * sizeof(*row));
	for (size_t i = 0; i < count; i++)
		row[SAMPLE_WORDS + indexes[i]] = counts[i];
	return 0;
}

void result_add_label(struct result *result, const char *label)
{
	while (result->labels.count < result->shown.sample_count && !result->exhausted)
		result->exhausted = !array_append(&result->labels, NULL);
	result->exhausted |= !array_append(&result->labels, copy_text(result, label));
}

const struct steady_core *steady_cores_core(const struct steady_cores *cores, size_t index)
{
	const struct result *result = (const struct result *)cores;

	return index < cores->core_count ? &result->cores[index]->shown : NULL;
}

const struct steady_cores_event *steady_cores_event(const struct steady_cores *cores, size_t index)
{
	return index < cores->event_count ? &((const struct result *)cores)->events[index] : NULL;
}

const struct steady_sample *steady_cores_sample(const struct steady_cores *cores, size_t index)
{
	const struct result *result = (const struct result *)cores;

	if (index >= cores->sample_count)
		return NULL;
	return (const struct steady_sample *)(result->rows + index * row_words(result));
}

const uint64_t *steady_cores_counts(const struct steady_cores *cores, size_t index)
{
	const struct steady_sample *sample = steady_cores_sample(cores, index);

	return sample ? sample_counts(sample) : NULL;
}

const char *steady_cores_label(const struct steady_cores *cores, size_t index)
{
	const struct result *result = (const struct result *)cores;

	return index < result->labels.count ? result->labels.items[index] : NULL;
}

const struct steady_finding *steady_core_finding(const struct steady_core *core, size_t index)
{
	return index < core->finding_count ? &((const struct core *)core)->findings[index] : NULL;
}

const struct steady_idle_state *steady_core_idle_state(const struct steady_core *core, size_t index)
{
	if (index >= core->idle_state_count)
		return NULL;
	return &((const struct core *)core)->idle_states[index];
}

const struct steady_calls *steady_core_calls(const struct steady_core *core,
					     enum steady_phase phase)
{
	if ((unsigned)phase >= PHASE_COUNT)
		return NULL;

	const struct steady_calls *calls = &((const struct core *)core)->groups[phase];

	return calls->count ? calls : NULL;
}

const char *steady_phase_name(enum steady_phase phase)
{
	static const char *const names[PHASE_COUNT] = {
		"first", "warm", "idle", "evicted", "rewarmed", "empty",
	};

	return (unsigned)phase < PHASE_COUNT ? names[phase] : "unknown";
}
