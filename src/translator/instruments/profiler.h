/*
 * A profiler feeds the logs of some threads to the instruments, which count into one tree. Each
 * process of a run has one for the run's tree, and each region that needs instruments has its own.
 */
#ifndef TRANSLATOR_INSTRUMENTS_PROFILER_H
#define TRANSLATOR_INSTRUMENTS_PROFILER_H

#include "translator/instruments/heap.h"
#include "translator/instruments/small_threads.h"

struct profiler {
	struct tree *tree;
	bool stacks, sites;	       /* what to split the counts by */
	const uint32_t *open_spans;    /* runs: the set of them, as in spans.h */
	struct model_machine *machine; /* NULL unless a model is wanted */
	struct model_core *own_core; /* that of owner 0, which a region keeps while it is paused */
	struct live_blocks blocks;
	struct heap_visibility visibility;
	struct shared_state shared;

	/* Regions */
	bool is_region, takes_threads;
	bool running;
	uint32_t users; /* the region, and each thread that is attached */
	uint32_t thread_count;
} __attribute__((aligned(64))); /* as the tree that follows a region's is */

/* Whether @request needs a profiler. */
bool profiler_is_needed(const struct translator_request *request);
bool profiler_only_counts_sites(const struct translator_request *request);
/* Have the engine log what @request needs. Needs the lock. Return: false if there is no memory. */
bool profiler_start_log(const struct translator_request *request);
void profiler_init(struct profiler *profiler, const struct translator_request *request,
		   struct tree *tree);

/* A region's profiler, with a tree of its own. Return: NULL if there is no memory. */
struct profiler *profiler_create(const struct translator_request *request);
/* It is freed once its threads have let go of it too. */
void profiler_release(struct profiler *profiler);
void profiler_reset_models(struct profiler *profiler);

/*
 * Count @thread under roots that are @owner's. With no memory its work goes uncounted, which the
 * reader of the tree notices. One that @is_new in its process may begin as a small thread.
 */
void profiler_attach(struct profiler *profiler, struct thread *thread, uint32_t owner, bool is_new);
void profiler_detach(struct profiler *profiler, struct thread *thread);
/* Detach a thread from all profilers, and drop what its log holds. */
void profilers_forget(struct thread *thread);
/* Attach a new thread to the regions' profilers that take in those that @parent starts. */
void profilers_inherit(struct thread *child, struct thread *parent);
/* A child that shares its parent's memory, as after vfork(), begins with its parent's stack. */
void profiler_copy_stack(const struct profiler *profiler, struct thread *child,
			 struct thread *parent);
/* In the child of a fork: keep the run's profiler with its stack, for a new @owner. */
void profilers_after_fork(struct thread *thread, uint32_t owner);

#endif
