/*
 * Living under the program's seccomp filters, which are never changed. Where one would refuse a
 * call that the engine cannot do without, the process goes on natively before it is installed.
 */
#ifndef TRANSLATOR_ENGINE_SANDBOX_H
#define TRANSLATOR_ENGINE_SANDBOX_H

#include "translator/engine/engine.h"
#include "translator/engine/filter.h"

/* What the engine makes system calls for. It has a way round every call that is not listed. */
enum need {
	NEED_RUNNING = 1 << 0,
	NEED_HANDLERS = 1 << 1, /* holding a signal back while its thread is in the engine */
	NEED_LAUNCHER = 1 << 2, /* following an exec, with the launcher's own libc */
};

/* Whether the filters of the process allow all the calls of @needs. */
bool sandbox_allows(unsigned needs);
/* Whether the engine can go on with @thread's present handlers. */
bool sandbox_allows_thread(const struct thread *thread);

/* Whether the thread's own filters will stop the system call that it is about to make. */
bool sandbox_stops_call(struct thread *thread);
/* Calls that install a filter. */
enum syscall_outcome syscall_sandbox(struct thread *thread);

#endif
