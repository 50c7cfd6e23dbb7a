/* What a result holds: the samples and facts that were measured, and what follows from them. */
#ifndef TOOLS_CORES_RESULT_H
#define TOOLS_CORES_RESULT_H

#include <steadycount/cores.h>

#include "base/array.h"

#define PHASE_COUNT (STEADY_PHASE_EMPTY + 1)
#define CALL_PHASES (STEADY_PHASE_IDLE + 1) /* the phases that get an account */
#define MAX_EVENTS 128
#define MAX_SAMPLES 20000000
#define MAX_IDLE_STATES 10 /* the kernel's CPUIDLE_STATE_MAX */
#define SAMPLE_WORDS (sizeof(struct steady_sample) / sizeof(uint64_t))

enum time_cause {
	CAUSE_OFF_CPU,
	CAUSE_PREEMPTION,
	CAUSE_MIGRATION,
	CAUSE_PAGE_FAULTS,
	CAUSE_KERNEL_TIME,
	CAUSE_HALTED,
	CAUSE_LOW_FREQUENCY,
	CAUSE_DEEP_IDLE,
	CAUSE_COLD_CACHES,
	CAUSE_DIFFERENT_WORK,
	CAUSE_SLOWER_CORE,
	CAUSE_BUSY_SIBLING,
	CAUSE_COUNT
};

struct idle_state {
	char name[32];
	uint64_t latency_us;
	uint64_t entries[CALL_PHASES];
};

/* What is known of a core besides its samples. Any figure may be STEADY_UNKNOWN. */
struct core_facts {
	uint64_t capacity;
	uint64_t sibling;
	uint64_t sibling_busy_ticks, sibling_ticks;
	uint64_t fault_ns;	/* the first touch of one page */
	uint64_t arithmetic_ns; /* of a fixed chain, which follows the frequency alone */
	uint64_t waiting_ppm; /* of the time of warm calls, what other tasks took from the thread */
	uint64_t overflow;
	uint64_t interrupts[CALL_PHASES];
	uint64_t translated[CALL_PHASES]; /* instructions of one call */
	/* facts_init() makes all that comes before this unknown. */
	char type[64];
	size_t idle_state_count;
	struct idle_state idle_states[MAX_IDLE_STATES];
};

struct core {
	struct steady_core shown;
	struct core_facts facts;
	struct steady_calls groups[PHASE_COUNT];
	struct steady_idle_state idle_states[MAX_IDLE_STATES];
	struct steady_finding findings[CALL_PHASES * CAUSE_COUNT];
};

struct slow_call {
	struct steady_slow_call shown;
	struct steady_calls alone;
	struct steady_finding findings[CAUSE_COUNT];
};

struct result {
	struct steady_cores shown;
	uint64_t reference_hz; /* the rate of ref-cycles, or STEADY_UNKNOWN */
	struct steady_cores_event events[MAX_EVENTS];
	struct core **cores; /* in order of CPU */
	uint64_t *rows;	     /* each a struct steady_sample, then a count for each event */
	size_t row_capacity;
	ARRAY(const char *) labels; /* the user's text for each sample; empty if there is none */
	struct slow_call *slowest;
	size_t slow_count;
	struct owned *owned;
	uint64_t *scratch; /* room for a figure from each sample */
	bool exhausted;	   /* an allocation failed, so the result must not be handed out */
};

static inline bool known(uint64_t figure)
{
	return figure != STEADY_UNKNOWN;
}

/* A sum is unknown until it has a known term. */
static inline void figure_add(uint64_t *sum, uint64_t term)
{
	if (known(term))
		*sum = known(*sum) ? *sum + term : term;
}

static inline const uint64_t *sample_counts(const struct steady_sample *sample)
{
	return (const uint64_t *)(sample + 1);
}

void facts_init(struct core_facts *facts);
/* Return: the new state, or NULL if there is no room. */
struct idle_state *facts_add_idle_state(struct core_facts *facts, const char *name);

struct result *result_new(const char *name);
/* Memory and text that last as long as the result. Failure sets its "exhausted" flag. */
void *result_allocate(struct result *result, size_t size);
const char *result_text(struct result *result, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Return: the index of the event called @name, in any letter case, or -1. */
int result_find_event(const struct result *result, const char *name);
/* Add @event unless its name is there, before any sample. Return: its index, or an error. */
int result_add_event(struct result *result, const struct steady_cores_event *event,
		     struct steady_error *error);
/* Return: the position of the first core whose CPU is not below @cpu. */
size_t result_core_position(const struct result *result, int cpu);
/* Return: the core of @cpu, which is added if need be; NULL without memory. */
struct core *result_core(struct result *result, int cpu);
/* Add a sample. Its first @count counts belong to the events at @indexes; others are unknown. */
int result_add_sample(struct result *result, const struct steady_sample *sample,
		      const uint64_t *counts, const int *indexes, size_t count,
		      struct steady_error *error);
/* Keep a copy of @label, which is the next sample's. */
void result_add_label(struct result *result, const char *label);
/* Add to @facts the totals of @more, and whatever else only @more knows. */
void facts_merge(struct core_facts *facts, const struct core_facts *more);

/*
 * Summarise and explain @result, which is complete unless @status is negative.
 * Return: it; or NULL, having released it.
 */
struct steady_cores *explain_result(struct result *result, int status, struct steady_error *error);

#endif
