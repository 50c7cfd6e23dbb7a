#include "tools/cores/schema.h"

#include <strings.h>

/* clang-format off */
#define FACT(name) { #name, offsetof(struct core_facts, name) }
#define SAMPLE(name) { #name, offsetof(struct steady_sample, name) }
/* clang-format on */

const struct field result_fields[] = {
	{ "reference_hz", offsetof(struct result, reference_hz) },
	{ "idle_ns", offsetof(struct result, shown.idle_ns) },
	{ "held_latency_us", offsetof(struct result, shown.held_latency_us) },
	{ NULL, 0 },
};

const struct field facts_fields[] = {
	FACT(capacity),
	FACT(sibling),
	FACT(sibling_busy_ticks),
	FACT(sibling_ticks),
	FACT(fault_ns),
	{ "gauge_ns", offsetof(struct core_facts, arithmetic_ns) },
	FACT(waiting_ppm),
	FACT(overflow),
	{ "warm_interrupts", offsetof(struct core_facts, interrupts[STEADY_PHASE_WARM]) },
	{ "idle_interrupts", offsetof(struct core_facts, interrupts[STEADY_PHASE_IDLE]) },
	{ "first_translated", offsetof(struct core_facts, translated[STEADY_PHASE_FIRST]) },
	{ "warm_translated", offsetof(struct core_facts, translated[STEADY_PHASE_WARM]) },
	{ NULL, 0 },
};

const struct field idle_state_fields[] = {
	{ "latency_us", offsetof(struct idle_state, latency_us) },
	{ "warm_entries", offsetof(struct idle_state, entries[STEADY_PHASE_WARM]) },
	{ "idle_entries", offsetof(struct idle_state, entries[STEADY_PHASE_IDLE]) },
	{ NULL, 0 },
};

const struct field sample_fields[] = {
	SAMPLE(cpu),	      SAMPLE(phase),	   SAMPLE(round), SAMPLE(start_ns),
	SAMPLE(ns),	      SAMPLE(switches),	   SAMPLE(moved), SAMPLE(blocked_ns),
	SAMPLE(preempted_ns), SAMPLE(page_faults), { NULL, 0 },
};

const struct field *field_find(const struct field *fields, const char *name)
{
	for (; fields->name; fields++)
		if (strcasecmp(fields->name, name) == 0)
			return fields;
	return NULL;
}

const struct steady_fact *fields_show(struct result *result, const struct field *fields,
				      const void *structure)
{
	struct steady_fact *facts;
	size_t count = 0;

	while (fields[count].name)
		count++;
	facts = result_allocate(result, (count + 1) * sizeof(*facts));
	for (size_t i = 0; facts && i < count; i++)
		facts[i] = (struct steady_fact){ fields[i].name, *field_in(&fields[i], structure) };
	return facts;
}
