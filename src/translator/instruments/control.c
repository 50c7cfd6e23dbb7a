#include "translator/instruments/control.h"

#include "translator/engine/engine.h"
#include "translator/engine/symbols.h"

static void release(struct profiler_call *call)
{
	if (!call->profiler)
		return;
	STORE(call->profiler->running, false);
	profiler_release(call->profiler);
	call->profiler = NULL;
}

static void renew(struct profiler_call *call)
{
	struct area area;

	release(call);
	lock_take(&engine.lock);
	if (profiler_start_log(call->request))
		call->profiler = profiler_create(call->request);
	call->sites = engine.sites;
	/* A region that allocates nothing may never run the allocator's code. */
	if (call->profiler && engine.log & LOG_ALLOCATORS && areas_find(call->allocator, &area))
		symbols_of(&area);
	lock_release(&engine.lock);
}

void profiler_control(struct profiler_call *call, struct thread *thread)
{
	struct profiler *profiler = call->profiler;

	/* A thread that is still inside was interrupted by a handler, in the middle of a path. */
	if (thread && thread->inside)
		thread = NULL;
	if (thread)
		log_flush(thread);
	switch (call->action) {
	case PROFILER_RENEW:
		renew(call);
		break;
	case PROFILER_RESUME:
		STORE(profiler->running, true);
		if (thread)
			profiler_attach(profiler, thread, 0, false);
		break;
	case PROFILER_FLUSH:
		break;
	case PROFILER_PAUSE:
		STORE(profiler->running, false);
		if (thread)
			profiler_detach(profiler, thread);
		break;
	case PROFILER_RELEASE:
		release(call);
	}
}
