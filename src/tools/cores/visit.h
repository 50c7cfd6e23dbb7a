/* One stay on one core: what is done there, and what it brings back. */
#ifndef TOOLS_CORES_VISIT_H
#define TOOLS_CORES_VISIT_H

#include "tools/cores/passes.h"

#include <stdatomic.h>

#define WARM_WINDOW_NS 12000000

enum visit_kind {
	VISIT_MEASURE,
	VISIT_EVICT,	 /* time calls after flushing the caches */
	VISIT_TRANSLATE, /* count the instructions of calls */
};

enum visit_stage {
	STAGE_PREPARING,
	STAGE_SETUP,
	STAGE_FIRST_CALL,
	STAGE_LATER_CALL,
	STAGE_DONE,
};

/* What is measured, and how. */
struct cores_job {
	void (*const *function)(void *argument); /* which the set-up may fill in */
	void *argument;
	struct steady_cores_options options;
};

/* Where the visits of one batch meet. */
struct barrier {
	unsigned parties;
	atomic_uint arrivals;
	atomic_bool abandoned;
};

/* It lies in shared memory, as a child process may fill it in. */
struct visit {
	const struct cores_job *job;
	const struct event_pass *pass;
	struct barrier *barrier;
	enum visit_kind kind;
	int cpu;
	bool first; /* the function has yet to be set up and called here */
	unsigned barriers_passed;

	atomic_uint heartbeat; /* rises for as long as the visit gets on */
	_Atomic enum visit_stage stage;
	int status;
	struct steady_error error;
	struct core_facts facts;
	uint64_t reference_hz;
	size_t count;
	uint64_t rows[]; /* each a struct steady_sample, then the counts of the pass */
};

/* Return: the bytes that a visit needs, with its rows. */
size_t visit_size(const struct cores_job *job, const struct event_pass *pass);
/* Return: the most samples that a visit takes. */
size_t visit_max_samples(const struct cores_job *job);
/* Carry out @visit on the calling thread, which stays pinned. */
void visit_make(struct visit *visit);

static inline struct steady_sample *visit_sample(struct visit *visit, size_t index)
{
	return (struct steady_sample *)(visit->rows + index * (SAMPLE_WORDS + visit->pass->count));
}

#endif
