/*
 * Who runs next. Ready tasks run in the order of a queue, each for a long allowance of work, and a
 * task that has just been woken has a head start. So a helper, such as a JIT's compiler or a
 * collector, does its job when it is asked to, and little depends on where a turn happens to end.
 *
 * Of several with a head start, the one that was woken last goes first. But a futex ranks a task by
 * when it was started, which puts a program's helpers before its main thread. Otherwise a collector
 * that wakes them all could let that thread reach its end while the compiler still had a backlog.
 *
 * Head starts use up a credit that only other work earns back, so they cannot starve the queue.
 *
 * Go has no helper threads. It moves its jobs among all of them, and one that ran ahead would only
 * spin for another that it had interrupted. So its tasks advance in step, a short turn each.
 */
#include "translator/turns/schedule.h"

#include <linux/futex.h>

/* How often tasks look for input from outside while others are running, on the run's clock. */
#define LOOK_INTERVAL (4 * MILLISECOND)
#define HEAD_START 1000000000
#define FRESH_WORK 2000000

void bell_ring(uint32_t *bell)
{
	FETCH_ADD(*bell, 1);
	sys(SYS_futex, bell, FUTEX_WAKE, 1);
}

void bell_await(uint32_t *bell, uint32_t seen, uint64_t ns)
{
	struct timespec timeout = timespec_of(ns);

	sys(SYS_futex, bell, FUTEX_WAIT, seen, &timeout);
}

void bell_ring_if_unwatched(struct schedule *schedule)
{
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	if (LOAD(schedule->unwatched))
		bell_ring(&schedule->bell);
}

void queue_add(struct schedule *schedule, struct task *task)
{
	task->ticket = ++schedule->ticket_count;
	task->head_start = false;
	task->kept_allowance = 0;
	task->allowance = task->in_step ? 0 : schedule->allowance;
	task->reasons = 0;
	STORE(task->state, TASK_READY);
}

void queue_wake(struct schedule *schedule, struct task *task)
{
	queue_add(schedule, task);
	if (schedule->credit > 0 && !task->in_step) {
		task->head_start = true;
		task->rank = task->ticket;
		task->allowance = HEAD_START;
	}
}

static bool anyone_spins(struct schedule *schedule)
{
	FOR_LIVE_TASKS (task, schedule)
		if (task->gave_way && task->state == TASK_READY)
			return true;
	return false;
}

/* A spinning task may be waiting for any of the others, so none keeps it waiting beyond a turn. */
void queue_let_spinners_pass(struct schedule *schedule, struct task *task)
{
	int64_t kept = task->head_start ? task->allowance : task->kept_allowance;

	if (!anyone_spins(schedule))
		return;
	queue_add(schedule, task);
	task->kept_allowance = kept;
}

/* A helper that has let them pass is still in the middle of its job. */
static void restore_head_start(struct task *task)
{
	task->head_start = true;
	task->allowance = task->kept_allowance;
	task->kept_allowance = 0;
}

void queue_charge(struct schedule *schedule, struct task *task, int64_t work)
{
	task->allowance -= work;
	schedule->credit += task->head_start && schedule->contended ? -work : work;
	if (schedule->credit > MOST_CREDIT)
		schedule->credit = MOST_CREDIT;
	if (task->head_start && schedule->credit <= 0)
		task->allowance = 0;
}

void queue_tell_events(struct schedule *schedule)
{
	if (!schedule->events)
		return;
	FOR_LIVE_TASKS (task, schedule) {
		unsigned reasons = task->wanted & schedule->events;

		if (task->state == TASK_WAITING && reasons) {
			queue_wake(schedule, task);
			task->reasons = reasons;
		} else if (task->reasons) {
			task->reasons |= reasons;
		}
	}
	schedule->events = 0;
}

void queue_note_signal(struct schedule *schedule, int pid, int tid, int number)
{
	schedule->signals_sent |= number ? 1ULL << (number - 1) : 0;
	schedule->events |= EVENT_CALL; /* for sigwait() and signalfd() */
	FOR_LIVE_TASKS (task, schedule)
		if (task->state != TASK_AWAY && !task->suspended &&
		    (tid ? task->tid == tid : !pid || task->pid == pid))
			task->signalled = true;
}

/*
 * The kernel has chosen a thread for each signal, the main one if it can. Any other thread that
 * changed its mask first would take the signal instead, so each gets a moment before any goes on.
 */
static struct task *first_signalled(struct schedule *schedule)
{
	struct task *first = NULL;

	FOR_LIVE_TASKS (task, schedule)
		if (task->signalled && (!first || task->tid == task->pid))
			first = task;
	return first;
}

static void wake_if_due(struct schedule *schedule, struct task *task, uint64_t now)
{
	if (task->state == TASK_WAITING && task->deadline <= now) {
		queue_wake(schedule, task);
	} else if (task->state != TASK_READY && LOAD(task->wants_turn)) {
		queue_add(schedule, task);
		task->reasons = EVENT_LOOK;
	}
}

/* Such a task has barely begun its job, and may have been interrupted by one that it woke. */
static bool is_fresh(const struct task *task)
{
	return task->head_start && (task->short_turn || task->allowance > HEAD_START - FRESH_WORK);
}

static bool goes_before(const struct task *task, const struct task *other)
{
	if (is_fresh(task) != is_fresh(other))
		return is_fresh(task);
	if (task->head_start != other->head_start)
		return task->head_start;
	return task->head_start ? task->rank > other->rank : task->ticket < other->ticket;
}

static struct task *first_ready(struct schedule *schedule)
{
	uint64_t now = time_now(schedule);
	bool may_restore = schedule->credit > 0 && !anyone_spins(schedule);
	struct task *first = NULL;

	if (now >= schedule->next_look) {
		schedule->events |= EVENT_LOOK;
		schedule->next_look = now + LOOK_INTERVAL;
	}
	queue_tell_events(schedule);
	FOR_LIVE_TASKS (task, schedule) {
		wake_if_due(schedule, task, now);
		if (task->state != TASK_READY)
			continue;
		if (task->kept_allowance && may_restore)
			restore_head_start(task);
		schedule->contended = first;
		if (!first || goes_before(task, first))
			first = task;
	}
	return first;
}

uint32_t queue_next(struct schedule *schedule)
{
	time_fire_timers(schedule);
	struct task *next = first_signalled(schedule) ?: first_ready(schedule);

	if (!next && schedule->has_run) {
		schedule->has_run = false;
		schedule->events |= EVENT_IDLE;
		next = first_ready(schedule);
	}
	return next ? (uint32_t)(next - schedule->tasks) : HOLDER_WATCHDOG;
}

void queue_hand_over(struct schedule *schedule, uint32_t next)
{
	schedule->progress++;
	STORE(schedule->holder, next);
	bell_ring(next == HOLDER_WATCHDOG ? &schedule->bell : &schedule->tasks[next].bell);
}
