/* The calls that wait for any of several descriptors. Each is tried with a timeout of zero. */
#include "translator/engine/text.h"
#include "translator/turns/turn.h"

#define MASK_SIZE sizeof(uint64_t)

/* Its duration is in argument @index: in milliseconds, or else a pointer to a time in @unit. */
static long wait_for_descriptors(struct thread *thread, struct wait *wait, int index, uint64_t unit)
{
	void *time = unit == MILLISECOND ? NULL : (void *)argument(thread, index);
	uint64_t ns = NEVER;

	if (unit == MILLISECOND && (int)argument(thread, index) >= 0)
		ns = (int)argument(thread, index) * MILLISECOND;
	if ((time && !read_time(time, unit, &ns)) || !ns || (ns == NEVER && turn_is_alone()) ||
	    (wait->mask && !user_readable(wait->mask, MASK_SIZE)))
		return ASK_KERNEL;
	wait->events = EVENT_CALL | EVENT_LOOK;
	wait->deadline = ns == NEVER ? NEVER : time_after(turn_account(thread), ns);
	long result = wait_for(thread, wait);

	if (time && wait->deadline != NEVER &&
	    context_syscall(&thread->context) != SYS_epoll_pwait2)
		write_time(time, unit, result ? time_until(wait->deadline, time_now(schedule)) : 0);
	return result;
}

static long ready_or_block(long result)
{
	return result == 0 || result == -EINTR ? WOULD_BLOCK : result;
}

static long attempt_poll(struct thread *thread, struct wait *wait)
{
	return ready_or_block(sys(SYS_ppoll, argument(thread, 0), argument(thread, 1),
				  &(struct timespec){ 0 }, NULL));
}

long call_poll(struct thread *thread)
{
	struct wait wait = { .attempt = attempt_poll };

	if (context_syscall(&thread->context) != SYS_ppoll)
		return wait_for_descriptors(thread, &wait, 2, MILLISECOND);
	wait.mask = (const uint64_t *)argument(thread, 3);
	if (wait.mask && argument(thread, 4) != MASK_SIZE)
		return ASK_KERNEL;
	return wait_for_descriptors(thread, &wait, 2, 1);
}

static long attempt_epoll(struct thread *thread, struct wait *wait)
{
	return ready_or_block(sys(SYS_epoll_pwait, argument(thread, 0), argument(thread, 1),
				  argument(thread, 2), 0, NULL));
}

long call_epoll(struct thread *thread)
{
	long number = context_syscall(&thread->context);
	struct wait wait = { .attempt = attempt_epoll };

	if (number == SYS_epoll_pwait || number == SYS_epoll_pwait2)
		wait.mask = (const uint64_t *)argument(thread, 4);
	if (wait.mask && argument(thread, 5) != MASK_SIZE)
		return ASK_KERNEL;
	return wait_for_descriptors(thread, &wait, 3, number == SYS_epoll_pwait2 ? 1 : MILLISECOND);
}

/* The kernel writes its answer over the question, so each later attempt starts from a copy. */
struct select_sets {
	size_t size;
	bool overwritten;
	char asked[3][2048];
};

static void restore_sets(const struct thread *thread, struct select_sets *sets)
{
	for (int i = 0; i < 3 && sets->overwritten; i++)
		if (argument(thread, 1 + i))
			bytes_copy((void *)argument(thread, 1 + i), sets->asked[i], sets->size);
}

static long attempt_select(struct thread *thread, struct wait *wait)
{
	struct select_sets *sets = wait->call;

	restore_sets(thread, sets);
	long result = sys(SYS_pselect6, argument(thread, 0), argument(thread, 1),
			  argument(thread, 2), argument(thread, 3), &(struct timespec){ 0 }, NULL);

	sets->overwritten = result == 0;
	/* An attempt that a signal cuts short leaves the sets as they were, so it is no answer. */
	return result == -EINTR ? attempt_select(thread, wait) : ready_or_block(result);
}

static bool copy_sets(const struct thread *thread, struct select_sets *sets)
{
	sets->size = align_up((unsigned)argument(thread, 0), 64) / 8;
	sets->overwritten = false;
	for (int i = 0; i < 3; i++) {
		const void *set = (const void *)argument(thread, 1 + i);

		if (set && (sets->size > sizeof(sets->asked[i]) || !user_readable(set, sets->size)))
			return false;
		if (set)
			bytes_copy(sets->asked[i], set, sets->size);
	}
	return true;
}

long call_select(struct thread *thread)
{
	bool with_mask = context_syscall(&thread->context) == SYS_pselect6;
	const uint64_t *mask_and_size = with_mask ? (const uint64_t *)argument(thread, 5) : NULL;
	struct select_sets sets;
	struct wait wait = { .attempt = attempt_select, .call = &sets };

	if (!copy_sets(thread, &sets) ||
	    (mask_and_size && (!user_readable(mask_and_size, 2 * sizeof(*mask_and_size)) ||
			       (mask_and_size[0] && mask_and_size[1] != MASK_SIZE))))
		return ASK_KERNEL;
	wait.mask = mask_and_size ? (const uint64_t *)mask_and_size[0] : NULL;
	long result = wait_for_descriptors(thread, &wait, 4, with_mask ? 1 : MICROSECOND);

	if (result < 0)
		restore_sets(thread, &sets);
	return result;
}
