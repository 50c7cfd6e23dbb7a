/* Waiting for a signal, a child, a file's lock or a message. */
#include "translator/turns/turn.h"

#include <signal.h>
#include <sys/file.h>
#include <sys/ipc.h>
#include <sys/wait.h>

static long attempt_sigwait(struct thread *thread, struct wait *wait)
{
	long result = call_with(thread, 2, (uintptr_t) & (struct timespec){ 0 });

	return result == -EAGAIN || result == -EINTR ? WOULD_BLOCK : result;
}

static long signal_wait_timed(struct thread *thread)
{
	struct wait wait = { attempt_sigwait, .events = EVENT_CALL | EVENT_LOOK,
			     .timed_out = -EAGAIN };
	uint64_t ns = NEVER, mask = 0;

	if ((argument(thread, 2) && !read_time((void *)argument(thread, 2), 1, &ns)) || !ns ||
	    (ns == NEVER && turn_is_alone()) ||
	    !user_readable((void *)argument(thread, 0), sizeof(mask)))
		return ASK_KERNEL;
	wait.deadline = time_after(turn_account(thread), ns);
	return wait_for(thread, &wait);
}

long call_signal_wait(struct thread *thread)
{
	long number = context_syscall(&thread->context);
	struct wait wait = { .deadline = NEVER };

	if (number == SYS_rt_sigtimedwait)
		return signal_wait_timed(thread);
	if (number == SYS_rt_sigsuspend) {
		wait.mask = (const uint64_t *)argument(thread, 0);
		if (argument(thread, 1) != sizeof(*wait.mask) ||
		    !user_readable(wait.mask, sizeof(*wait.mask)))
			return ASK_KERNEL;
	}
	return turn_is_alone() ? ASK_KERNEL : wait_for(thread, &wait);
}

static long attempt_wait4(struct thread *thread, struct wait *wait)
{
	return call_with(thread, 2, argument(thread, 2) | WNOHANG) ?: WOULD_BLOCK;
}

/* Its result does not say whether there was a child, and the program need not ask which. */
static long attempt_waitid(struct thread *thread, struct wait *wait)
{
	siginfo_t child = { 0 };
	long result = sys(SYS_waitid, argument(thread, 0), argument(thread, 1), &child,
			  argument(thread, 3) | WNOHANG | WNOWAIT, NULL);

	if (result == 0 && !child.si_pid)
		return WOULD_BLOCK;
	return call_with(thread, 3, argument(thread, 3) | WNOHANG);
}

long call_child_wait(struct thread *thread)
{
	bool by_id = context_syscall(&thread->context) == SYS_waitid;
	struct wait wait = { by_id ? attempt_waitid : attempt_wait4,
			     .events = EVENT_END | EVENT_LOOK, .deadline = NEVER,
			     .restarts = true };

	if (argument(thread, by_id ? 4 : 3)) /* The child's usage is the host's. */
		ledger_note_unfixed(run_ledger, STEADY_SAW_MACHINE);
	if (argument(thread, by_id ? 3 : 2) & WNOHANG || turn_is_alone())
		return ASK_KERNEL;
	return wait_for(thread, &wait);
}

/* A flag, in one of its arguments, that makes the call fail instead of blocking. */
struct no_wait {
	int index, flag, error;
};

static long attempt_with_flag(struct thread *thread, struct wait *wait)
{
	const struct no_wait *no_wait = wait->call;
	uint64_t flags = argument(thread, no_wait->index);
	long result = call_with(thread, no_wait->index, flags | no_wait->flag);

	return result == -no_wait->error && !(flags & no_wait->flag) ? WOULD_BLOCK : result;
}

static long attempt_queue(struct thread *thread, struct wait *wait)
{
	long result = call_with(thread, 4, (uintptr_t) & (struct timespec){ 0 });

	return result == -ETIMEDOUT || result == -EINTR ? WOULD_BLOCK : result;
}

long call_lock_or_message(struct thread *thread)
{
	long number = context_syscall(&thread->context);
	struct no_wait no_wait = { 1, LOCK_NB, EAGAIN };
	struct wait wait = { attempt_with_flag, &no_wait, .events = EVENT_CALL | EVENT_LOOK,
			     .timed_out = -ETIMEDOUT, .restarts = true };
	uint64_t ns = NEVER;

	if (number == SYS_msgsnd || number == SYS_msgrcv) {
		no_wait = number == SYS_msgsnd ? (struct no_wait){ 3, IPC_NOWAIT, EAGAIN }
					       : (struct no_wait){ 4, IPC_NOWAIT, ENOMSG };
		wait.restarts = false;
	} else if (number != SYS_flock) {
		wait.attempt = attempt_queue;
		if (argument(thread, 4) && !read_time((void *)argument(thread, 4), 1, &ns))
			return ASK_KERNEL;
	}
	wait.deadline =
		deadline_for(thread, clock_named(thread->run.task, CLOCK_REALTIME), true, ns);
	return wait.deadline == NEVER && turn_is_alone() ? ASK_KERNEL : wait_for(thread, &wait);
}
