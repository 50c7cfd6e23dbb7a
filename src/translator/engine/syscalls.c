#include "translator/engine/syscalls.h"

#include "translator/engine/chunks.h"
#include "translator/engine/isa.h"
#include "translator/engine/last_records.h"
#include "translator/engine/log.h"
#include "translator/engine/recover.h"
#include "translator/engine/rseq.h"
#include "translator/engine/sandbox.h"
#include "translator/engine/spare_stack.h"
#include "translator/engine/stacks.h"
#include "translator/engine/write_traps.h"

long syscall_make(const struct context *context)
{
	return sys_unchecked(context_syscall(context), context_argument(context, 0),
			     context_argument(context, 1), context_argument(context, 2),
			     context_argument(context, 3), context_argument(context, 4),
			     context_argument(context, 5));
}

void syscall_leave(struct thread *thread, enum escape why)
{
	recover_before_syscall(thread);
	engine_leave(thread, why);
}

static NORETURN void end_thread(struct thread *thread)
{
	long number = context_syscall(&thread->context);
	long status = (long)context_argument(&thread->context, 0);

	signals_block(thread);
	/* A deferred signal may be for the whole process, and would die with this thread. */
	if (thread->signal.put_off) {
		thread->signal.put_off = false;
		recover_before_syscall(thread);
		engine_resume(thread);
	}
	lock_take(&engine.lock);
	thread->stack->thread = NULL;
	engine.client->thread_end(thread);
	lock_release(&engine.lock);
	for (;;)
		sys_unchecked(number, status);
}

static enum syscall_outcome intercept(struct thread *thread)
{
	const struct context *context = &thread->context;

	switch (context_syscall(context)) {
	case SYS_exit:
		end_thread(thread);
	case SYS_exit_group:
		if (engine.regions)
			return SYSCALL_UNHANDLED;
		last_records_collect(thread);
		end_thread(thread);
	case SYS_rt_sigaction:
		return syscall_done(thread,
				    signals_sigaction(thread, (int)context_argument(context, 0),
						      (void *)context_argument(context, 1),
						      (void *)context_argument(context, 2),
						      context_argument(context, 3)));
	case SYS_seccomp:
	case SYS_prctl:
		return syscall_sandbox(thread) || isa_own_syscall(thread);
	case SYS_mlockall:
		return syscall_mlockall(thread);
	case SYS_rseq:
		return syscall_rseq(thread);
	case SYS_rt_sigreturn:
		signals_sigreturn(thread);
		return SYSCALL_UNHANDLED;
	default:
		if (syscall_memory(thread) || syscall_clone(thread) || isa_own_syscall(thread))
			return SYSCALL_DONE;
		return SYSCALL_UNHANDLED;
	}
}

void syscall_dispatch(struct thread *thread)
{
	const struct path *path = paths ? &paths[exit_block(thread->exit)->path] : NULL;

	thread->syscall_site = path && path->in_place ? path->site : 0;
	log_notify(thread, LOG_SYSCALL, 0);
	STORE(thread->epoch, 0); /* the call may take long, and must not keep old chunks alive */
	thread->counters.direct[TRANSLATOR_SYSCALLS]++;
	isa_syscall_effects(&thread->context);
	traps_before_call(thread);
	spare_stack_review(&thread->context);
	if (LOAD(engine.given_up))
		syscall_leave(thread, engine.given_up);
	/* A call that the kernel is going to refuse must reach it just as it is. */
	if (!sandbox_stops_call(thread) && (engine.client->syscall(thread) || intercept(thread)))
		engine_resume(thread);
	thread->destination = (uintptr_t)isa_syscall;
	isa_enter(thread);
}
