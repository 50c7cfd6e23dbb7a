/* The table of tasks. */
#include "translator/turns/schedule.h"

#include <signal.h>

#include "translator/turns/fixed_machine.h"

#define QUICK_TRIES 20
#define MOST_TRIES 50000
#define NAP (100 * MICROSECOND)

struct task *task_add(struct schedule *schedule)
{
	struct task *task = schedule->tasks;

	while (task < schedule->tasks + schedule->task_count && LOAD(task->state) != TASK_FREE)
		task++;
	if (task == schedule->tasks + ARRAY_SIZE(schedule->tasks))
		return NULL;
	*task = (struct task){ .bell = task->bell, .cpus = MACHINE_CPU_MASK, .deadline = NEVER };
	schedule->task_count = larger(schedule->task_count, task - schedule->tasks + 1);
	schedule->live_tasks++;
	queue_add(schedule, task);
	task->first_ticket = task->ticket;
	return task;
}

struct task *task_of_thread(struct schedule *schedule, int tid)
{
	FOR_LIVE_TASKS (task, schedule)
		if (task->tid == tid)
			return task;
	return NULL;
}

struct task *task_of_process(struct schedule *schedule, int pid)
{
	FOR_LIVE_TASKS (task, schedule)
		if (task->pid == pid)
			return task;
	return NULL;
}

void task_wake_vfork_parent(struct schedule *schedule, struct task *task)
{
	struct task *parent = task->vfork_parent ? &schedule->tasks[task->vfork_parent - 1] : NULL;

	if (parent && parent->state == TASK_WAITING)
		queue_add(schedule, parent);
	if (parent)
		parent->suspended = false;
	task->vfork_parent = 0;
}

/* Counting afresh also mends the count after a holder was killed while changing it. */
static void count_live_tasks(struct schedule *schedule)
{
	schedule->live_tasks = 0;
	FOR_LIVE_TASKS (task, schedule)
		schedule->live_tasks++;
}

static void end_process(struct schedule *schedule, const struct task *last)
{
	struct task *parent = task_of_process(schedule, last->parent_pid);

	FOR_TIMERS (timer, schedule)
		if (timer->pid == last->pid)
			timer->kind = TIMER_FREE;
	if (!parent)
		return;
	parent->children_work += last->work + last->threads_work + last->children_work;
	queue_note_signal(schedule, parent->pid, 0, SIGCHLD);
}

void task_remove(struct schedule *schedule, struct task *task)
{
	task_wake_vfork_parent(schedule, task);
	STORE(task->state, TASK_FREE);
	count_live_tasks(schedule);
	schedule->events |= EVENT_END | EVENT_CALL;
	struct task *sibling = task_of_process(schedule, task->pid);

	if (!sibling) {
		end_process(schedule, task);
		return;
	}
	sibling->threads_work += task->work + task->threads_work;
	sibling->children_work += task->children_work;
}

void task_await_leaver(struct schedule *schedule)
{
	for (int tries = 0; schedule->leaving_tid && tries < MOST_TRIES; tries++) {
		if (task_is_gone(schedule->leaving_pid, schedule->leaving_tid))
			break;
		if (tries < QUICK_TRIES)
			sys(SYS_sched_yield);
		else
			real_sleep_until(schedule, real_time(CLOCK_MONOTONIC) + NAP);
	}
	schedule->leaving_tid = 0;
}

void tasks_remove_process(struct schedule *schedule, int pid)
{
	FOR_LIVE_TASKS (task, schedule)
		if (task->pid == pid)
			task_remove(schedule, task);
}

void tasks_release_process(struct schedule *schedule, int pid)
{
	schedule->any_left = true;
	FOR_LIVE_TASKS (task, schedule) {
		if (task->pid == pid) {
			STORE(task->state, TASK_RELEASED);
			bell_ring(&task->bell);
		}
	}
	count_live_tasks(schedule);
}
