/*
 * A profiler feeds the logs of some threads to the instruments, which count into one tree. Each
 * process of a run has one for the run's tree, and each region that needs instruments has its own.
 */
#ifndef TRANSLATOR_INSTRUMENTS_PROFILER_H
#define TRANSLATOR_INSTRUMENTS_PROFILER_H

#include "translator/engine/log.h"
#include "translator/instruments/tree.h"

struct profiler {
	struct tree *tree;
	bool stacks, sites;	    /* what to split the counts by */
	const uint32_t *open_spans; /* runs: the set of them, as in spans.h */

	/* Regions */
	bool is_region, takes_threads;
	bool running;
	uint32_t users; /* the region, and each thread that is attached */
	uint32_t thread_count;
};

/* Return: the features that the log needs for @request; 0 if it needs no profiler. */
unsigned profiler_features(const struct translator_request *request);
void profiler_init(struct profiler *profiler, const struct translator_request *request,
		   struct tree *tree);

/* A region's profiler, with a tree of its own. Return: NULL if there is no memory. */
struct profiler *profiler_create(const struct translator_request *request);
/* It is freed once its threads have let go of it too. */
void profiler_release(struct profiler *profiler);

/*
 * Record @thread under roots that are @owner's. With no memory its work goes unrecorded, which the
 * reader of the tree notices.
 */
void profiler_attach(struct profiler *profiler, struct thread *thread, uint32_t owner);
void profiler_detach(struct profiler *profiler, struct thread *thread);
/* Detach a thread from all profilers, and drop what its log holds. */
void profilers_forget(struct thread *thread);
/* Attach a new thread to the regions' profilers that take in those that @parent starts. */
void profilers_inherit(struct thread *child, struct thread *parent);
/* In the child of a fork: keep the run's profiler with its stack, for a new @owner. */
void profilers_after_fork(struct thread *thread, uint32_t owner);

#endif
