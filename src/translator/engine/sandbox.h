/*
 * Living under the program's seccomp filters, which are never changed. Where one would refuse a
 * call that the engine cannot do without, the process goes on natively before it is installed.
 */
#ifndef TRANSLATOR_ENGINE_SANDBOX_H
#define TRANSLATOR_ENGINE_SANDBOX_H

#include "translator/engine/engine.h"
#include "translator/engine/filter.h"

#define MOST_SANDBOX_CALLS 128

/* What the engine makes system calls for. */
enum need {
	NEED_RUNNING = 1 << 0,
	NEED_HANDLERS = 1 << 1, /* holding a signal back while its thread is in the engine */
	NEED_LAUNCHER = 1 << 2, /* following an exec */
	NEED_START = 1 << 3, /* what the launcher and its libc try before they know of any filter */
	NEED_EXEC = NEED_RUNNING | NEED_LAUNCHER | NEED_START,
	NEED_TURNS = 1 << 4,	/* without these, a process leaves the turns and is still counted */
	NEED_OPTIONAL = 1 << 7, /* there is a way round the call */
};

/* Whether the filters of the process allow all the calls of @needs. */
bool sandbox_allows(unsigned needs);
/* Whether they would still do so after the context's system call, which may install another. */
bool sandbox_will_allow(const struct context *context, unsigned needs);
/* Whether the engine can go on with @thread's present handlers. */
bool sandbox_allows_thread(const struct thread *thread);

/* Describe the engine's call number @index. Return: its need, or 0 if there are no more. */
unsigned sandbox_call(size_t index, struct seccomp_data *call);
/* Called natively, before a run: find out what the filters that it will inherit refuse. */
void sandbox_learn_inherited(void);

/* Whether the thread's own filters will stop the system call that it is about to make. */
bool sandbox_stops_call(struct thread *thread);
/* Calls that install a filter. */
enum syscall_outcome syscall_sandbox(struct thread *thread);

#endif
