/* Futexes. Their waiters are tasks, so the kernel has none to wake in an order of its own. */
#include "translator/turns/turn.h"

#include <linux/futex.h>

#ifndef FUTEX_LOCK_PI2
#define FUTEX_LOCK_PI2 13
#endif

/* A waker makes way for a head start, once it has had time to release its locks. */
#define WAKER_BRANCHES 400
/*
 * The host takes long to switch threads. So a wake is paid for from the credit, lest two tasks that
 * only wake each other starve the rest, and each interruption must be earned with work.
 */
#define SWITCH_WORK 400000
#define INTERRUPTION_WORK 200000
#define MOST_SAVED_WORK (1000ULL * INTERRUPTION_WORK)

static bool is_shared(const struct thread *thread)
{
	return !(argument(thread, 1) & FUTEX_PRIVATE_FLAG);
}

static bool is_word(uintptr_t address)
{
	return address % sizeof(uint32_t) == 0 && user_readable((void *)address, sizeof(uint32_t));
}

static bool holds(uintptr_t address, uint32_t value)
{
	return LOAD(*(uint32_t *)address) == value;
}

static bool find_deadline(struct thread *thread, int clock, bool absolute, uint64_t *deadline)
{
	uint64_t ns = NEVER;

	if (argument(thread, 3) && !read_time((void *)argument(thread, 3), 1, &ns))
		return false;
	if (argument(thread, 1) & FUTEX_CLOCK_REALTIME)
		clock = CLOCK_REALTIME;
	*deadline = deadline_for(thread, clock_named(thread->run.task, clock), absolute, ns);
	return true;
}

/* A changed word stands for a wake that we did not see: the kernel's, or another program's. */
static long attempt_wait(struct thread *thread, struct wait *wait)
{
	bool *waiting = wait->call;
	uintptr_t address = argument(thread, 0);

	if (*waiting && thread->run.task && !thread->run.task->futex)
		return 0;
	if (!is_word(address))
		return *waiting ? 0 : ASK_KERNEL;
	if (!holds(address, argument(thread, 2)))
		return *waiting ? 0 : -EAGAIN;
	*waiting = true;
	return WOULD_BLOCK;
}

static long futex_wait(struct thread *thread, uint32_t bits, bool absolute)
{
	bool waiting = false;
	struct wait wait = { attempt_wait, &waiting,
			     .events = is_shared(thread) ? EVENT_END | EVENT_LOOK | EVENT_IDLE : 0,
			     .timed_out = -ETIMEDOUT, .restarts = !argument(thread, 3) };

	if (!bits || !find_deadline(thread, CLOCK_MONOTONIC, absolute, &wait.deadline) ||
	    (wait.deadline == NEVER && turn_is_alone()))
		return ASK_KERNEL;
	thread->run.task->futex = argument(thread, 0);
	thread->run.task->futex_ticket = ++schedule->ticket_count;
	thread->run.task->futex_bits = bits;
	thread->run.task->futex_shared = is_shared(thread);
	long result = wait_for(thread, &wait);

	if (thread->run.task)
		thread->run.task->futex = 0;
	return result;
}

static struct task *first_waiter(const struct thread *thread, uintptr_t address, uint32_t bits)
{
	struct task *first = NULL;

	FOR_LIVE_TASKS (task, schedule)
		if (task->futex == address && task->futex_bits & bits &&
		    (task->memory == thread->run.task->memory ||
		     (task->futex_shared && is_shared(thread))) &&
		    (!first || task->futex_ticket < first->futex_ticket))
			first = task;
	return first;
}

static void make_ready(struct task *task)
{
	if (task->state == TASK_WAITING) {
		queue_wake(schedule, task);
		task->rank = task->first_ticket;
	}
	task->reasons = 0;
	schedule->empty_spins = 0;
}

/* Other processes may have the word at any address, but only at the same place in its page. */
static long wake_sharers(uintptr_t address, int count, uint32_t bits)
{
	long woken =
		count ? sys(SYS_futex, address, FUTEX_WAKE_BITSET, count, NULL, NULL, bits) : 0;

	FOR_LIVE_TASKS (task, schedule)
		if (task->futex && task->futex_shared &&
		    (task->futex - address) % SMALLEST_PAGE == 0)
			make_ready(task);
	return woken > 0 ? woken : 0;
}

static void make_way(struct thread *thread)
{
	uint64_t earned = schedule->work + MOST_SAVED_WORK;

	if (thread->run.task->turn_left <= 0)
		return;
	schedule->credit -= SWITCH_WORK;
	if (schedule->interruptions_paid > earned)
		return;
	schedule->interruptions_paid =
		larger(schedule->interruptions_paid, schedule->work) + INTERRUPTION_WORK;
	thread->run.task->interrupted = thread->run.task->head_start;
	turn_end_within(thread, WAKER_BRANCHES);
}

static long wake(struct thread *thread, uintptr_t address, int count, uint32_t bits)
{
	struct task *task;
	int woken = 0;

	for (; woken < count && (task = first_waiter(thread, address, bits)); woken++) {
		task->futex = 0;
		make_ready(task);
		if (task->head_start)
			make_way(thread);
	}
	return woken + (is_shared(thread) ? wake_sharers(address, count - woken, bits) : 0);
}

/* The kernel wakes one waiter when it is asked for none. */
static int at_least_one(uint64_t count)
{
	return (int)count > 0 ? (int)count : 1;
}

static long futex_wake(struct thread *thread, uint32_t bits)
{
	uintptr_t address = argument(thread, 0);

	if (!bits || !address || address % sizeof(uint32_t) || schedule->live_tasks == 1)
		return ASK_KERNEL;
	return wake(thread, address, at_least_one(argument(thread, 2)), bits);
}

/* The kernel checks the arguments, and carries out the operation of FUTEX_WAKE_OP. */
static long futex_on_two(struct thread *thread, int operation)
{
	uintptr_t from = argument(thread, 0), to = argument(thread, 4);
	int first = (int)argument(thread, 2), second = (int)argument(thread, 3);
	long count = syscall_make(&thread->context);
	struct task *task;

	if (count < 0 || !from || !to)
		return count;
	if (operation == FUTEX_WAKE_OP) /* Any waiter must expect a wake for no reason. */
		return count + wake(thread, from, at_least_one(first), FUTEX_BITSET_MATCH_ANY) +
		       wake(thread, to, at_least_one(second), FUTEX_BITSET_MATCH_ANY);
	count += wake(thread, from, first, FUTEX_BITSET_MATCH_ANY);
	for (; from != to && second-- && (task = first_waiter(thread, from, UINT32_MAX)); count++)
		task->futex = to;
	return count;
}

static long attempt_lock(struct thread *thread, struct wait *wait)
{
	long result =
		call_with(thread, 1, FUTEX_TRYLOCK_PI | (argument(thread, 1) & FUTEX_PRIVATE_FLAG));

	return result == -EAGAIN ? WOULD_BLOCK : result;
}

static long futex_lock(struct thread *thread, int clock)
{
	struct wait wait = { attempt_lock, .events = EVENT_CALL | EVENT_LOOK,
			     .timed_out = -ETIMEDOUT };

	if (!find_deadline(thread, clock, true, &wait.deadline))
		return ASK_KERNEL;
	long result = wait_for(thread, &wait);

	return result == -EINTR ? CALL_AGAIN : result;
}

long call_futex(struct thread *thread)
{
	int operation = (int)argument(thread, 1) & FUTEX_CMD_MASK;

	switch (operation) {
	case FUTEX_WAIT:
		return futex_wait(thread, FUTEX_BITSET_MATCH_ANY, false);
	case FUTEX_WAIT_BITSET:
		return futex_wait(thread, argument(thread, 5), true);
	case FUTEX_WAKE:
		return futex_wake(thread, FUTEX_BITSET_MATCH_ANY);
	case FUTEX_WAKE_BITSET:
		return futex_wake(thread, argument(thread, 5));
	case FUTEX_REQUEUE:
	case FUTEX_CMP_REQUEUE:
	case FUTEX_WAKE_OP:
		return futex_on_two(thread, operation);
	case FUTEX_LOCK_PI:
		return futex_lock(thread, CLOCK_REALTIME);
	case FUTEX_LOCK_PI2:
		return futex_lock(thread, CLOCK_MONOTONIC);
	case FUTEX_WAIT_REQUEUE_PI:
	case FUTEX_CMP_REQUEUE_PI:
		turn_release(thread); /* These need the waiters to be the kernel's. */
		return ASK_KERNEL;
	default:
		schedule->events |= EVENT_CALL; /* It may free a lock. */
		return ASK_KERNEL;
	}
}
