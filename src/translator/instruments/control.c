#include "translator/instruments/control.h"

#include "translator/engine/engine.h"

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
	release(call);
	lock_take(&engine.lock);
	if (log_add_features(profiler_features(call->request)))
		call->profiler = profiler_create(call->request);
	call->sites = engine.sites;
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
			profiler_attach(profiler, thread, 0);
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
