#include "translator/instruments/small_threads.h"

#include "translator/instruments/profiled_thread.h"

#define THREADS_NEVER_SMALL 16
#define MOST_RECORDS 250000 /* about two million instructions */

/* What is set aside while a thread uses the shared state. A small one never touches its pages. */
struct own_state {
	uint32_t owner;
	struct model_core *core;
	struct recent recent;
};

static bool allocate_shared(struct shared_state *shared, const struct profiler *profiler)
{
	if (profiler->machine && !shared->core) {
		shared->core = memory_allocate(sizeof(*shared->core));
		if (!shared->core)
			return false;
		model_start(shared->core, profiler->machine, profiler->tree);
	}
	return shared->recent.runs || recent_init(&shared->recent);
}

/* Return: false if the thread has gone over to its own state instead. */
static bool take_shared(struct profiled_thread *profiled, struct own_state *own)
{
	struct shared_state *shared = &profiled->profiler->shared;

	if (profiled->small.records < MOST_RECORDS && SWAP_IF(shared->in_use, false, true)) {
		if (allocate_shared(shared, profiled->profiler)) {
			*own = (struct own_state){ profiled->owner, profiled->core,
						   profiled->recent };
			profiled->owner = SMALL_THREADS_OWNER;
			profiled->core = shared->core;
			profiled->recent = shared->recent;
			if (shared->core)
				model_switch_in(shared->core, &profiled->small.model);
			return true;
		}
		STORE(shared->in_use, false);
	}
	small_thread_end(profiled);
	if (profiled->core)
		model_switch_in(profiled->core, &profiled->small.model);
	return false;
}

static void give_back_shared(struct profiled_thread *profiled, const struct own_state *own)
{
	struct shared_state *shared = &profiled->profiler->shared;

	if (shared->core)
		model_switch_out(shared->core, &profiled->small.model);
	shared->recent = profiled->recent;
	profiled->owner = own->owner;
	profiled->core = own->core;
	profiled->recent = own->recent;
	STORE(shared->in_use, false);
}

static void read_as_small(struct log_reader *reader, struct thread *thread,
			  const struct batch *batch)
{
	struct profiled_thread *profiled = (struct profiled_thread *)reader;
	struct own_state own;
	bool has_shared = take_shared(profiled, &own);

	profiled->small.records += batch->end - batch->records;
	profiled_thread_read(reader, thread, batch);
	if (has_shared)
		give_back_shared(profiled, &own);
}

static void notice_as_small(struct log_reader *reader, struct thread *thread, enum log_event event,
			    uintptr_t value)
{
	struct profiled_thread *profiled = (struct profiled_thread *)reader;
	struct own_state own;
	bool has_shared = take_shared(profiled, &own);

	profiled_thread_notice(reader, thread, event, value);
	if (has_shared)
		give_back_shared(profiled, &own);
}

bool small_thread_begin(struct profiled_thread *profiled)
{
	if (FETCH_ADD(profiled->profiler->shared.new_threads, 1) < THREADS_NEVER_SMALL)
		return false;
	profiled->reader.read = read_as_small;
	profiled->reader.notice = notice_as_small;
	return true;
}

void small_thread_end(struct profiled_thread *profiled)
{
	profiled->reader.read = profiled_thread_read;
	profiled->reader.notice = profiled_thread_notice;
	if (profiled->core)
		model_start(profiled->core, profiled->profiler->machine, profiled->profiler->tree);
}

void shared_state_forget(struct shared_state *shared)
{
	if (!shared->in_use)
		shared_state_free(shared);
	*shared = (struct shared_state){ 0 };
}

void shared_state_free(struct shared_state *shared)
{
	memory_free(shared->core, sizeof(*shared->core));
	recent_free(&shared->recent);
}
