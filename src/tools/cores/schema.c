#include "tools/cores/schema.h"

#include "base/cpus.h"

#include <strings.h>

#define MAX_NS (UINT64_C(1) << 53) /* 104 days, and still exact in a double */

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

uint64_t phase_find(const char *name)
{
	for (int phase = 0; phase < PHASE_COUNT; phase++)
		if (strcasecmp(steady_phase_name(phase), name) == 0)
			return phase;
	return STEADY_UNKNOWN;
}

const char *sample_fault(const struct steady_sample *sample)
{
	if (sample->cpu >= CPUS_MAX)
		return "a sample needs a cpu, from 0 to 8191";
	if (sample->phase >= PHASE_COUNT)
		return "a phase is first, warm, idle, evicted, rewarmed or empty";
	if (sample->ns > MAX_NS)
		return "a sample needs its time in ns, of 104 days at most";
	if ((known(sample->blocked_ns) && sample->blocked_ns > MAX_NS) ||
	    (known(sample->preempted_ns) && sample->preempted_ns > MAX_NS))
		return "a time off the CPU is 104 days at most";
	return NULL;
}
