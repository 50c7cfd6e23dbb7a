/* Taking the turn, and giving it up. */
#include "translator/turns/turn.h"

#include "translator/engine/cache.h"
#include "translator/engine/log.h"

#define WORK_PER_BRANCH 10
#define CUT_SHORT INT32_MIN /* in place of what is left of a turn */
#define SHORT_TURN 1000	    /* branches */
#define STEPS_IN_TURN 4

struct ledger *run_ledger;
struct schedule *schedule;

uint64_t signals_waiting(const struct thread *thread)
{
	uint64_t pending = 0;

	if (LOAD(thread->deferred))
		sys(SYS_rt_sigpending, &pending, sizeof(pending));
	return pending & LOAD(thread->deferred);
}

static bool is_released(const struct task *task)
{
	return !task_is_live(task) || LOAD(schedule->over);
}

static bool leave_turns(struct thread *thread)
{
	struct task *task = thread->run.task;

	thread->run.task = NULL;
	thread->run.countdown = INT64_MAX;
	timers_release(task->pid);
	SWAP_IF(task->state, TASK_RELEASED, TASK_FREE);
	return false;
}

static bool claim(const struct task *task)
{
	return SWAP_IF(schedule->holder, task_index(task), task_index(task) | HOLDER_BUSY);
}

/* Return: false if the task was released instead. */
static bool sleep_until_turn(struct thread *thread)
{
	struct task *task = thread->run.task;

	for (uint64_t signals = LOAD(thread->deferred);;) {
		uint32_t bell = LOAD(task->bell);
		bool called = LOAD(schedule->holder) == task_index(task);

		if (is_released(task))
			return false;
		/* A signal that has been sent arrives, or kills, at the end of any system call. */
		if (called && task->signalled)
			sys(SYS_getpid);
		if (called && claim(task))
			return true;
		if (!LOAD(task->wants_turn) &&
		    (LOAD(task->state) == TASK_AWAY || LOAD(thread->deferred) != signals)) {
			STORE(task->wants_turn, true);
			if (LOAD(schedule->holder) == HOLDER_WATCHDOG)
				bell_ring(&schedule->bell);
		}
		bell_await(&task->bell, bell, SECOND);
		if (LOAD(task->bell) == bell && schedule->watchdog_tid &&
		    task_is_gone(schedule->watchdog_pid, schedule->watchdog_tid))
			STORE(schedule->over, true);
	}
}

/* The turn came only for this: see first_signalled(). */
static void take_signals(struct thread *thread)
{
	struct task *task = thread->run.task;

	task->signalled = false;
	timers_update_descriptors(task->pid);
	if (!signals_waiting(thread))
		return;
	/* Runtimes stop their threads with signals, and wait until each has been handled. */
	task->short_turn = task->state == TASK_READY && !task->in_step;
	queue_wake(schedule, task);
	if (task->short_turn)
		task->allowance = 0;
}

void turn_begin(struct thread *thread)
{
	struct task *task = thread->run.task;

	task->turn_left = task->short_turn ? SHORT_TURN
			  : task->in_step  ? schedule->turn_length / STEPS_IN_TURN
					   : schedule->turn_length;
	task->interrupted &= task->short_turn;
	task->short_turn = task->gave_way = false;
	spin_begin_turn(thread);
}

void turn_end_within(struct thread *thread, int64_t branches)
{
	thread->run.task->turn_left = CUT_SHORT;
	thread->run.countdown = thread->run.countdown < branches ? thread->run.countdown : branches;
}

/* Give the turn to whoever is next, until that is this task and it is ready to run. */
static bool pass(struct thread *thread, bool has_turn)
{
	struct task *task = thread->run.task;

	for (;; has_turn = true) {
		uint32_t next = has_turn ? queue_next(schedule) : HOLDER_WATCHDOG;

		if (has_turn && next != task_index(task))
			queue_hand_over(schedule, next);
		if (next != task_index(task) && !sleep_until_turn(thread))
			return leave_turns(thread);
		task_await_leaver(schedule);
		STORE(task->wants_turn, false);
		if (!task->signalled)
			break;
		take_signals(thread);
	}
	turn_begin(thread);
	return true;
}

bool turn_await(struct thread *thread)
{
	return pass(thread, false);
}

bool turn_enter(struct thread *thread)
{
	struct task *task = thread->run.task;

	thread_reveal_tid(thread);
	if (!task || ((is_released(task) || !claim(task)) && !turn_await(thread)))
		return false;
	schedule->progress++;
	return true;
}

static bool give_up(struct thread *thread)
{
	/* Instruments then see all threads' work in the order that it ran. */
	log_before_wait(thread);
	return pass(thread, true);
}

/*
 * A woken task may keep retrying until its waker has finished what it was in the middle of, as Java
 * does with a method that is being installed. That must not last for the whole head start.
 */
static void give_wakers_short_turns(void)
{
	FOR_LIVE_TASKS (task, schedule)
		task->short_turn |=
			task->interrupted && task->head_start && task->state == TASK_READY;
}

bool turn_yield(struct thread *thread)
{
	if (!thread->run.task->interrupted && thread->run.task->turn_left > CUT_SHORT / 2)
		give_wakers_short_turns();
	turn_account(thread);
	queue_tell_events(schedule);
	if (thread->run.task->allowance <= 0)
		queue_add(schedule, thread->run.task);
	else if (thread->run.task->gave_way || thread->run.task->turn_left > CUT_SHORT / 2)
		queue_let_spinners_pass(schedule, thread->run.task);
	return give_up(thread);
}

bool turn_wait(struct thread *thread, unsigned events)
{
	struct task *task = thread->run.task;

	turn_account(thread);
	/* What has happened so far was there to be seen by the attempt that just failed. */
	queue_tell_events(schedule);
	task->gave_way = false;
	task->wanted = events;
	task->reasons = 0;
	STORE(task->state, TASK_WAITING);
	return give_up(thread);
}

void turn_release(struct thread *thread)
{
	ledger_note_unfixed(run_ledger, STEADY_SAW_OUTSIDE);
	tasks_release_process(schedule, thread->run.task->pid);
	leave_turns(thread);
	/* The holder must never be a task that is not there, even if futex() is refused. */
	queue_hand_over(schedule, HOLDER_WATCHDOG);
}

/* A parent that only waits for this process to end, as a shell does, needs nothing from it. */
static bool needs_countdown(const struct task *self)
{
	FOR_LIVE_TASKS (task, schedule)
		if (task != self &&
		    (task->state != TASK_WAITING || task->pid == self->pid || task->signalled ||
		     task->deadline != NEVER || task->wanted & EVENT_CALL))
			return true;
	FOR_TIMERS (timer, schedule)
		if (timer->deadline != NEVER)
			return true;
	return false;
}

void turn_leave(struct thread *thread)
{
	struct task *task = thread->run.task;

	if (!task)
		return;
	if (schedule->idle_since)
		time_end_idling(schedule,
				time_until(real_time(CLOCK_MONOTONIC), schedule->idle_since));
	schedule->has_run = true;
	task->deadline = NEVER;
	task->reasons = 0;
	if (!engine.counts_down && needs_countdown(task)) {
		lock_take(&engine.lock);
		engine.counts_down = true;
		cache_flush();
		lock_release(&engine.lock);
	}
	STORE(schedule->holder, task_index(task));
}

static void add_work(struct task *task, uint64_t work)
{
	task->work += work;
	schedule->work += work;
	queue_charge(schedule, task, (int64_t)work);
}

uint64_t turn_account(struct thread *thread)
{
	uint64_t counted = instructions_of(thread);

	add_work(thread->run.task, counted - thread->run.task->counted);
	thread->run.task->counted = counted;
	return time_now(schedule);
}

bool turn_charge(struct thread *thread, uint64_t work)
{
	add_work(thread->run.task, work);
	thread->run.task->turn_left -= (int64_t)(work / WORK_PER_BRANCH);
	return thread->run.task->turn_left > 0 || turn_yield(thread);
}

bool turn_is_alone(void)
{
	return schedule->live_tasks == 1 && time_to_next_deadline(schedule) == NEVER;
}
