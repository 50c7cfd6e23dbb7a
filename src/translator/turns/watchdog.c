/*
 * A thread of the supervisor that holds the turn when no task can. It lets time pass while all
 * tasks wait, and takes the turn from one that has ended, or that would keep the others waiting.
 * It is outside the command so that it can read /proc without taking a descriptor from it.
 */
#include "translator/turns/watchdog.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define TURN_LENGTH 200000
#define ALLOWANCE 32000000
#define RATE 8 /* instructions in a nanosecond */
#define FIRST_UPTIME (16 * SECOND)

#define SHORTEST_NAP (40 * MICROSECOND)
#define LONGEST_NAP (10 * MILLISECOND)
/* How long a holder may be blocked; or blocked by a slow reader; or show no progress at all. */
#define BLOCKED_LIMIT (20 * MILLISECOND)
#define OUTPUT_LIMIT (2 * SECOND)
#define STALLED_LIMIT (5 * SECOND)

struct watchdog {
	struct ledger *ledger;
	struct schedule *schedule;
	pthread_t thread;
	uint64_t nap;
	uint64_t next_look; /* while idle, on the host's clock */
	/* Sums of naps, so that a stop of the whole job does not count against the holder. */
	uint64_t stalled, blocked;
	uint32_t progress;
};

static char read_state(int pid, int tid, int *threads)
{
	char path[64], text[512], state = '?';

	if (task_is_gone(pid, tid))
		return 'X';
	snprintf(path, sizeof(path), "/proc/%d/task/%d/stat", pid, tid);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t size = fd < 0 ? -1 : read(fd, text, sizeof(text) - 1);

	if (fd >= 0)
		close(fd);
	if (size <= 0)
		return task_is_gone(pid, tid) ? 'X' : '?';
	text[size] = '\0';
	const char *field = strrchr(text, ')');

	if (field)
		state = field[2];
	for (int number = 2; field && number < 20; number++)
		field = strchr(field + 1, ' ');
	*threads = field ? (int)strtol(field, NULL, 10) : 0;
	return state;
}

char thread_state(int pid, int tid)
{
	int threads;

	return read_state(pid, tid, &threads);
}

/* Its descriptors are closed and its parent is told only when its last thread has gone. */
static bool process_has_ended(int pid)
{
	int threads = 0;
	char state = read_state(pid, pid, &threads);

	return state == 'X' || (state == 'Z' && threads <= 1);
}

static bool take_turn(struct watchdog *watchdog, uint32_t holder)
{
	return SWAP_IF(watchdog->schedule->holder, holder, HOLDER_WATCHDOG);
}

static bool is_last_thread(struct schedule *schedule, const struct task *self)
{
	FOR_LIVE_TASKS (task, schedule)
		if (task != self && task->pid == self->pid)
			return false;
	return true;
}

/* A dead holder that did not say that it was ending alone has taken its process with it. */
static void remove_dead_holder(struct watchdog *watchdog, uint32_t holder, struct task *task)
{
	bool alone = task->state == TASK_ENDING && !is_last_thread(watchdog->schedule, task);
	bool whole = !alone && process_has_ended(task->pid);

	if (!(whole || alone || watchdog->stalled > STALLED_LIMIT) || !take_turn(watchdog, holder))
		return;
	/* This waits for the lock that the kernel holds until it has sent SIGCHLD. */
	kill(0, 0);
	if (whole)
		tasks_remove_process(watchdog->schedule, task->pid);
	else
		task_remove(watchdog->schedule, task);
}

static bool is_native(struct watchdog *watchdog, const struct task *task)
{
	return LOAD(ledger_thread(watchdog->ledger, task->slot)->native);
}

/* The task comes back for a turn at its next system call, or its next backward branch. */
static void take_turn_from_stuck(struct watchdog *watchdog, uint32_t holder, struct task *task)
{
	if (!take_turn(watchdog, holder))
		return;
	ledger_note_unfixed(watchdog->ledger, STEADY_SAW_OUTSIDE);
	task->signalled = false;
	STORE(task->state, TASK_AWAY);
	STORE(ledger_thread(watchdog->ledger, task->slot)->run.countdown, 1);
	bell_ring(&task->bell);
	if (is_native(watchdog, task))
		tasks_release_process(watchdog->schedule, task->pid);
}

static void release_all(struct schedule *schedule)
{
	STORE(schedule->over, true);
	for (size_t i = 0; i < LOAD(schedule->task_count); i++)
		bell_ring(&schedule->tasks[i].bell);
	bell_ring(&schedule->bell);
}

static bool anyone_waits_for_turn(struct schedule *schedule, const struct task *holder)
{
	FOR_LIVE_TASKS (task, schedule)
		if (task != holder && (task->state == TASK_READY || LOAD(task->wants_turn)))
			return true;
	return time_to_next_deadline(schedule) != NEVER;
}

/* A holder that is running or reading a disk may only be slow, on a busy machine. */
static bool is_stuck(struct watchdog *watchdog, const struct task *task, char state)
{
	if (state == 'S' || state == 'T' || state == 't' || is_native(watchdog, task))
		watchdog->blocked += watchdog->nap;
	else
		watchdog->blocked = 0;
	if (watchdog->blocked > (task->writes_outside ? OUTPUT_LIMIT : BLOCKED_LIMIT))
		return true;
	return watchdog->stalled > STALLED_LIMIT &&
	       (state != 'R' || anyone_waits_for_turn(watchdog->schedule, task));
}

static void inspect(struct watchdog *watchdog, uint32_t holder)
{
	struct schedule *schedule = watchdog->schedule;
	struct task *task = &schedule->tasks[holder & ~HOLDER_BUSY];

	/* A thread is gone in a moment, and /proc is slow beside that. */
	if (task->state == TASK_ENDING && task->tid != task->pid &&
	    watchdog->stalled < LONGEST_NAP && !task_is_gone(task->pid, task->tid))
		return;
	char state = LOAD(task->tid) ? thread_state(task->pid, task->tid) : '?';

	if (state == 'X' || state == 'Z') {
		remove_dead_holder(watchdog, holder, task);
	} else if (holder & HOLDER_BUSY && !is_native(watchdog, task)) {
		/* The schedule cannot be taken from it, so all must do without. */
		if (watchdog->stalled > STALLED_LIMIT && state != 'R') {
			ledger_note_unfixed(watchdog->ledger, STEADY_SAW_OUTSIDE);
			release_all(schedule);
		}
	} else if (is_stuck(watchdog, task, state) &&
		   LOAD(schedule->progress) == watchdog->progress) {
		take_turn_from_stuck(watchdog, holder, task);
	} else if (state == 'S') {
		bell_ring(&task->bell); /* whoever gave it the turn may not have got that far */
	}
}

/* Return: how long to sleep. */
static uint64_t watch(struct watchdog *watchdog, uint32_t holder, bool rung)
{
	struct schedule *schedule = watchdog->schedule;
	uint32_t progress = LOAD(schedule->progress);
	bool moved = progress != watchdog->progress;

	STORE(schedule->unwatched, true);
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	if (LOAD(schedule->live_tasks) <= 1 && !LOAD(schedule->timer_count) && !rung)
		return watchdog->nap = 60 * SECOND;
	STORE(schedule->unwatched, false);
	watchdog->progress = progress;
	watchdog->nap = rung ? 0 : smaller(watchdog->nap, LONGEST_NAP);
	watchdog->stalled = moved ? 0 : watchdog->stalled + watchdog->nap;
	watchdog->blocked = moved ? 0 : watchdog->blocked;
	if (!moved || rung)
		inspect(watchdog, holder);
	return watchdog->nap = smaller(larger(2 * watchdog->nap, SHORTEST_NAP), LONGEST_NAP);
}

/*
 * All tasks wait. The clock skips to the next deadline once that much real time has passed, and
 * meanwhile tasks look for input, less often as the wait grows. Return: how long to sleep.
 */
static uint64_t idle(struct watchdog *watchdog)
{
	struct schedule *schedule = watchdog->schedule;
	uint64_t now = real_time(CLOCK_MONOTONIC), left = time_to_next_deadline(schedule);

	if (!schedule->idle_since) {
		STORE(schedule->idle_since, now);
		watchdog->next_look = now + 4 * SHORTEST_NAP;
	}
	uint64_t waited = time_until(now, schedule->idle_since);

	if (waited >= left) {
		time_end_idling(schedule, left);
		return 0;
	}
	if (now < watchdog->next_look)
		return smaller(left - waited, watchdog->next_look - now);
	FOR_LIVE_TASKS (task, schedule)
		if (task->state == TASK_AWAY && is_native(watchdog, task))
			tasks_release_process(schedule, task->pid);
	schedule->events |= EVENT_LOOK;
	watchdog->next_look = now + smaller(waited / 4 + SHORTEST_NAP, 2 * LONGEST_NAP);
	return 0;
}

/* Return: how long to sleep. */
static uint64_t hold_turn(struct watchdog *watchdog)
{
	task_await_leaver(watchdog->schedule);
	uint32_t next = queue_next(watchdog->schedule);

	if (next == HOLDER_WATCHDOG)
		return idle(watchdog);
	/* A task that has been sent a signal may be dying of it. */
	watchdog->nap = watchdog->schedule->tasks[next].signalled ? LONGEST_NAP / 8 : LONGEST_NAP;
	queue_hand_over(watchdog->schedule, next);
	return watchdog->nap;
}

static void *run(void *argument)
{
	struct watchdog *watchdog = argument;
	struct schedule *schedule = watchdog->schedule;

	prctl(PR_SET_TIMERSLACK, 1);
	STORE(schedule->watchdog_tid, gettid());
	for (uint32_t seen = 0;;) {
		uint32_t bell = LOAD(schedule->bell), holder = LOAD(schedule->holder);
		uint64_t nap =
			holder == HOLDER_WATCHDOG ? 0 : watch(watchdog, holder, bell != seen);

		if (LOAD(schedule->over))
			return NULL;
		if (LOAD(schedule->holder) == HOLDER_WATCHDOG)
			nap = hold_turn(watchdog);
		if (nap)
			bell_await(&schedule->bell, bell, nap);
		seen = bell;
	}
}

static void list_inherited(struct schedule *schedule)
{
	struct stat status;

	for (int fd = 0; fd < MOST_INHERITED; fd++) {
		if (fstat(fd, &status) || S_ISREG(status.st_mode) ||
		    (S_ISCHR(status.st_mode) && !isatty(fd)))
			continue;
		schedule->inherited[schedule->inherited_count].device = status.st_dev;
		schedule->inherited[schedule->inherited_count++].inode = status.st_ino;
	}
}

/*
 * Both clocks start on a whole second, so that sums of times carry at the same points in each run,
 * and not ahead of the host's, so that they never step back for a process that leaves.
 */
static void start_clocks(struct schedule *schedule)
{
	schedule->first_date = real_time(CLOCK_REALTIME) / SECOND * SECOND;
	schedule->real_start = real_time(CLOCK_MONOTONIC);
	schedule->first_uptime = smaller(FIRST_UPTIME, schedule->real_start / SECOND * SECOND);
}

static void set_pace(struct schedule *schedule, unsigned disturbance)
{
	enum steady_disturbance kind = STEADY_DISTURBANCE_KIND(disturbance);
	int64_t round = (disturbance + 3) / 4;

	schedule->turn_length = TURN_LENGTH;
	schedule->rate = RATE;
	if (kind == STEADY_DISTURB_PADDING)
		schedule->work = round * 77777;
	else if (kind == STEADY_DISTURB_TURN_LENGTH)
		schedule->turn_length += round * TURN_LENGTH / 13;
	else if (disturbance && kind == STEADY_DISTURB_CLOCK_RATE)
		schedule->rate += 1 + round;
	schedule->allowance = schedule->turn_length * (ALLOWANCE / TURN_LENGTH);
	schedule->credit = MOST_CREDIT;
}

struct watchdog *watchdog_start(struct ledger *ledger)
{
	struct watchdog *watchdog = calloc(1, sizeof(*watchdog));
	struct schedule *schedule = ledger_schedule(ledger);
	sigset_t all, before;

	if (!watchdog)
		return NULL;
	*watchdog = (struct watchdog){ ledger, schedule, .nap = LONGEST_NAP };
	schedule->watchdog_pid = getpid();
	set_pace(schedule, ledger->request.disturbance);
	start_clocks(schedule);
	list_inherited(schedule);
	task_add(schedule);
	/* The caller's signals are for its own threads. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	int failed = pthread_create(&watchdog->thread, NULL, run, watchdog);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (!failed)
		return watchdog;
	free(watchdog);
	return NULL;
}

void watchdog_stop(struct watchdog *watchdog)
{
	/* A forked copy of the caller has no such thread, and the run is not its own. */
	if (watchdog && watchdog->schedule->watchdog_pid == getpid()) {
		release_all(watchdog->schedule);
		pthread_join(watchdog->thread, NULL);
	}
	free(watchdog);
}
