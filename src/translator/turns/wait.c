/* The one loop behind every call that blocks. */
#include "translator/engine/signals.h"
#include "translator/turns/turn.h"

#include <linux/futex.h>

#define RELEASED_NAP (10 * MILLISECOND)

long call_with(const struct thread *thread, int index, uint64_t value)
{
	uint64_t with[6];

	for (int i = 0; i < 6; i++)
		with[i] = i == index ? value : argument(thread, i);
	return sys(context_syscall(&thread->context), with[0], with[1], with[2], with[3], with[4],
		   with[5]);
}

static long attempt(struct thread *thread, struct wait *wait)
{
	return wait->attempt ? wait->attempt(thread, wait) : WOULD_BLOCK;
}

static long interrupted(const struct thread *thread, const struct wait *wait, uint64_t signals)
{
	const struct action *action = &thread->signal.actions[__builtin_ctzll(signals) + 1];

	return wait->restarts && action->flags & SA_RESTART ? CALL_AGAIN : -EINTR;
}

/* The kernel takes over a wait with no end. Any other is seen out here, so as not to end early. */
static long wait_released(struct thread *thread, struct wait *wait, uint64_t real_deadline)
{
	long result = attempt(thread, wait);

	while (result == WOULD_BLOCK && real_deadline != NEVER) {
		uint64_t left = time_until(real_deadline, real_time(CLOCK_MONOTONIC));
		struct timespec nap =
			timespec_of(wait->attempt ? smaller(left, RELEASED_NAP) : left);

		if (!left)
			return wait->timed_out;
		if (signals_waiting(thread) || sys(SYS_nanosleep, &nap, NULL))
			return -EINTR;
		result = attempt(thread, wait);
	}
	return result == WOULD_BLOCK ? CALL_AGAIN : result;
}

static long wait_in_turns(struct thread *thread, struct wait *wait)
{
	uint64_t duration = time_until(wait->deadline, turn_account(thread));
	uint64_t real_deadline =
		duration == NEVER ? NEVER : time_after(real_time(CLOCK_MONOTONIC), duration);
	long result = WOULD_BLOCK;

	schedule->empty_spins = 0;
	thread->run.task->deadline = wait->deadline;
	while (result == WOULD_BLOCK) {
		uint64_t signals = signals_waiting(thread);

		if (signals)
			return interrupted(thread, wait, signals);
		/* Signals that the engine is holding back cannot wake it, so it must look. */
		if (!turn_wait(thread, wait->events | (thread->deferred ? EVENT_LOOK : 0)))
			return wait_released(thread, wait, real_deadline);
		bool due = time_now(schedule) >= wait->deadline;

		if (due)
			real_sleep_until(schedule, real_deadline);
		result = attempt(thread, wait);
		if (result == WOULD_BLOCK && due)
			return wait->timed_out;
	}
	if (thread->run.task->reasons == EVENT_LOOK)
		ledger_note_unfixed(run_ledger, STEADY_SAW_OUTSIDE);
	return result;
}

static long wait_with_mask(struct thread *thread, struct wait *wait)
{
	uint64_t mask = *wait->mask;

	signals_block(thread);
	uint64_t unblocked = thread->deferred;

	/* On its alternate stack, a thread must stay shielded: see signals_note_dispatch(). */
	thread->deferred = thread->shielded ? ~mask : 0;
	if (!thread->shielded)
		sys(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof(mask));
	long result = wait_in_turns(thread, wait);
	uint64_t signals = signals_waiting(thread);

	signals_block(thread);
	thread->deferred = unblocked;
	/* Only the kernel's own call can deliver a signal that is blocked outside it. */
	return result == -EINTR && signals && !(signals & unblocked) ? ASK_KERNEL : result;
}

long wait_for(struct thread *thread, struct wait *wait)
{
	long result = attempt(thread, wait);

	if (result != WOULD_BLOCK)
		return result;
	return wait->mask ? wait_with_mask(thread, wait) : wait_in_turns(thread, wait);
}
