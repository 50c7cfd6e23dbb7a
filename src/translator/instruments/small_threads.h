/*
 * A program may have a thousand threads that each do little. So all but the first few begin as
 * small threads, which share one root in the tree, one core of the model and one table of recent
 * runs. A thread goes over to state of its own when it has done much work, or finds the shared
 * state in use. The second never happens while threads take turns, so a stable run still repeats.
 */
#ifndef TRANSLATOR_INSTRUMENTS_SMALL_THREADS_H
#define TRANSLATOR_INSTRUMENTS_SMALL_THREADS_H

#include "translator/instruments/model/model.h"
#include "translator/instruments/recent.h"

struct profiled_thread;

/* What the small threads of a profiler share, one at a time. Starts zeroed. */
struct shared_state {
	bool in_use;
	uint32_t new_threads;	 /* so far, small or not */
	struct model_core *core; /* NULL unless a model is wanted */
	struct recent recent;
};

struct small_thread {
	uint32_t records; /* that it has read */
	struct model_thread model;
};

/* Have a new thread use the shared state, unless it is among the first. Return: whether it will. */
bool small_thread_begin(struct profiled_thread *profiled);
/* From now on the thread is not a small one, and starts afresh on its own core. */
void small_thread_end(struct profiled_thread *profiled);
/* In the child of a fork, where a thread that is gone may have been changing it. */
void shared_state_forget(struct shared_state *shared);
void shared_state_free(struct shared_state *shared);

#endif
