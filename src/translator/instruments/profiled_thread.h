/* One thread's part in one profiler: it reads the log, and gives each path to the instruments. */
#ifndef TRANSLATOR_INSTRUMENTS_PROFILED_THREAD_H
#define TRANSLATOR_INSTRUMENTS_PROFILED_THREAD_H

#include "translator/instruments/call_stack.h"
#include "translator/instruments/model/model.h"
#include "translator/instruments/profiler.h"

struct profiled_thread {
	struct log_reader reader;
	struct profiler *profiler;
	uint32_t owner;
	bool skips_path; /* the next one is an uncounted call's own */
	bool is_in_log;	 /* it lies in the log's @reader_state */
	struct call_stack stack;
	struct heap heap;
	struct model_core *core; /* NULL unless a model is wanted */
	/* Where the last path was counted, in case it has to be taken back. */
	struct node *last_node;
	struct recent recent;
	struct small_thread small;
};

/* The two functions of its reader. */
void profiled_thread_read(struct log_reader *reader, struct thread *thread,
			  const struct batch *batch);
void profiled_thread_notice(struct log_reader *reader, struct thread *thread, enum log_event event,
			    uintptr_t value);

#endif
