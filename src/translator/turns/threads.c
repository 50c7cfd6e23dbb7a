/* A thread's start, its execs and its end; and the signals that it sends. */
#include "translator/engine/signals.h"
#include "translator/turns/turn.h"

#include <linux/sched.h>

#define GLIBC_THREAD                                                                        \
	(CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM | \
	 CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID)
#define STAND_IN_TID 9999999 /* above any real one */

/* The caller of a clone has the schedule to itself until the call returns. */
static struct task *newest_child;

/*
 * Recent versions of glibc print a new thread's ID into a name for its stack, so that the count
 * would follow the digits of a number that the host chose. They do so before the thread's first
 * system call, with all signals still blocked, and only until then does it see a stand-in.
 *
 * Return: the word that the kernel is to store the ID in, if the clone is one of glibc's.
 */
static int *tid_word_to_hide(const struct thread *parent, uint64_t flags)
{
	if (flags != GLIBC_THREAD ||
	    parent->deferred & ~(SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP)))
		return NULL;
	const struct clone_args *arguments = (const struct clone_args *)argument(parent, 0);

	if (context_syscall(&parent->context) == SYS_clone)
		return (int *)argument(parent, 2);
	return user_readable(arguments, CLONE_ARGS_SIZE_VER0) ? (int *)arguments->parent_tid : NULL;
}

static void hide_tid(struct thread *child)
{
	int *word = child->run.tid_word;

	if (word && !(child->run.task && user_readable(word, sizeof(*word)) &&
		      SWAP_IF(*word, child->run.task->tid, STAND_IN_TID)))
		child->run.tid_word = NULL;
}

void turns_create_child(struct thread *child, struct thread *parent, uint64_t flags)
{
	const struct task *from = parent->run.task;
	struct task *task = newest_child = from ? task_add(schedule) : NULL;

	child->run.countdown = INT64_MAX;
	if (from && !task)
		turn_release(parent);
	if (!task)
		return;
	child->run.task = task;
	child->run.tid_word = tid_word_to_hide(parent, flags);
	if (!(flags & CLONE_THREAD))
		ledger_note_unfixed(run_ledger, STEADY_SAW_PROCESS_ID); /* of the child */
	task->slot = ledger_slot_of(run_ledger, child);
	task->pid = flags & CLONE_THREAD ? from->pid : 0;
	task->parent_pid = flags & (CLONE_THREAD | CLONE_PARENT) ? from->parent_pid : from->pid;
	task->memory = flags & CLONE_VM ? from->memory : ++schedule->memory_count;
	task->cpus = from->cpus;
	task->in_step = from->in_step;
	task->date_step = from->date_step;
	task->counted = task->spin.paused_at = instructions_of(child);
	task->vfork_parent = flags & CLONE_VFORK ? task_index(from) + 1 : 0;
	bell_ring_if_unwatched(schedule);
}

static void set_ids(struct task *task, int pid, int tid)
{
	task->pid = pid;
	STORE(task->tid, tid);
}

/* The parent stays in the kernel until the child's exec, so the child takes over its turn. */
static void take_over(struct thread *child)
{
	struct task *parent = &schedule->tasks[child->run.task->vfork_parent - 1];

	parent->wanted = 0;
	parent->suspended = true;
	STORE(parent->state, TASK_WAITING);
	STORE(schedule->holder, task_index(child->run.task) | HOLDER_BUSY);
	turn_begin(child);
}

void turns_start_child(struct thread *child, uint64_t flags, bool in_own_namespace)
{
	if (!child->run.task)
		return;
	if (flags & CLONE_VFORK) {
		if (!in_own_namespace)
			set_ids(child->run.task, (int)sys(SYS_getpid), (int)sys(SYS_gettid));
		take_over(child);
	} else {
		turn_await(child);
	}
	/* Its numbers for threads and processes would mean nothing to the others. */
	if (child->run.task && in_own_namespace)
		turn_release(child);
	hide_tid(child);
	turn_leave(child);
}

long call_clone(struct thread *thread)
{
	struct task *self = thread->run.task, *child;

	turn_account(thread);
	newest_child = NULL;
	if (!syscall_clone(thread))
		return ASK_KERNEL;
	long result = context_result(&thread->context);

	if (!thread->run.task)
		return result;
	if (LOAD(schedule->holder) != (task_index(self) | HOLDER_BUSY)) {
		/* Its child may have gone native, and then nothing else will queue it. */
		STORE(self->suspended, false);
		STORE(self->wants_turn, true);
		turn_await(thread);
	} else if ((child = newest_child) && sys_failed(result)) {
		child->parent_pid = 0;
		task_remove(schedule, child);
	} else if (child) {
		set_ids(child, child->pid ?: (int)result, (int)result);
	}
	return result;
}

static struct task *task_of_exec(const struct thread *thread, int pid)
{
	FOR_LIVE_TASKS (task, schedule)
		if (task->slot == ledger_slot_of(run_ledger, thread) &&
		    (task->pid == pid || !schedule->memory_count))
			return task;
	return NULL;
}

void turns_start_program(struct ledger *ledger, struct thread *thread, bool is_go)
{
	int pid = (int)sys(SYS_getpid);

	run_ledger = ledger;
	schedule = ledger_schedule(ledger);
	struct task *self = thread->run.task = schedule ? task_of_exec(thread, pid) : NULL;

	if (!self)
		return;
	set_ids(self, pid, pid);
	if (!turn_enter(thread))
		return;
	FOR_LIVE_TASKS (task, schedule)
		if (task != self && task->pid == pid)
			task_remove(schedule, task);
	self->memory = ++schedule->memory_count;
	self->in_step = is_go;
	timers_after_exec(pid);
	task_wake_vfork_parent(schedule, self);
	schedule->events |= EVENT_CALL; /* It has closed descriptors. */
	/* A parent that is about to wait for it gets there first, so it needs no countdown. */
	self->allowance = 0;
	turn_yield(thread);
	turn_leave(thread);
}

/* The watchdog is slow to see an end, so it is left out if a sibling is next and can look itself.
 */
static void hand_on(struct task *task)
{
	schedule->leaving_pid = task->pid;
	schedule->leaving_tid = task->tid;
	task_remove(schedule, task);
	uint32_t next = queue_next(schedule);

	if (next != HOLDER_WATCHDOG && schedule->tasks[next].pid != schedule->leaving_pid)
		next = HOLDER_WATCHDOG;
	queue_hand_over(schedule, next);
}

/* This is called under the engine's lock, so it cannot wait for a turn that it has lost. */
void turns_end_thread(struct thread *thread)
{
	struct task *task = thread->run.task;

	if (!task || !SWAP_IF(schedule->holder, task_index(task), task_index(task) | HOLDER_BUSY))
		return;
	turn_account(thread);
	if (context_syscall(&thread->context) == SYS_exit) {
		if (task->tid != task->pid && task_of_thread(schedule, task->pid) &&
		    sys_could(SYS_tgkill)) {
			hand_on(task);
			return;
		}
		task->state = TASK_ENDING;
	}
	STORE(schedule->holder, task_index(task));
	if (schedule->live_tasks > 1)
		bell_ring(&schedule->bell);
}

/* The turn ends before the sender can see what its signal did. */
long call_kill(struct thread *thread)
{
	long number = context_syscall(&thread->context);
	bool by_both = number == SYS_tgkill || number == SYS_rt_tgsigqueueinfo;
	int target = (int)argument(thread, by_both), signal = (int)argument(thread, by_both + 1);
	bool to_thread = by_both || number == SYS_tkill;

	if (signal < 1 || signal >= SIGNAL_COUNT)
		return ASK_KERNEL;
	if (to_thread && target == thread->run.task->tid) {
		schedule->signals_sent |= SIGNAL_BIT(signal);
		return ASK_KERNEL;
	}
	if (target > 0 && number != SYS_pidfd_send_signal)
		queue_note_signal(schedule, target, to_thread ? target : 0, signal);
	else
		queue_note_signal(schedule, 0, 0, signal);
	if (!to_thread)
		bell_ring(&schedule->bell); /* It may be the end of a process. */
	turn_end_within(thread, 1);
	return ASK_KERNEL;
}

void turns_handler_entered(struct thread *thread, int number)
{
	/* The signal may have come just as the countdown ran out. */
	if (thread->run.countdown < 1)
		thread->run.countdown = 1;
	if (schedule && !((schedule->signals_sent | SIGNAL_BIT(SIGPIPE)) & SIGNAL_BIT(number)))
		ledger_note_unfixed(run_ledger, STEADY_SAW_SIGNALS);
}
