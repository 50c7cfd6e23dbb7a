/*
 * Turns. In a stable run one thread of the command's process tree runs at a time, and a clock of
 * our own follows their instructions. Nothing that decides who runs next depends on the host.
 *
 * This is the state that all the run's processes share, in the ledger. It needs no lock, as only
 * whoever holds the turn changes it: a task, or the watchdog in the supervisor. It is flat arrays
 * with no links, so a holder that is killed halfway through a change leaves nothing broken.
 */
#ifndef TRANSLATOR_TURNS_SCHEDULE_H
#define TRANSLATOR_TURNS_SCHEDULE_H

#include "translator/engine/ledger.h"

#include <time.h>

#define MICROSECOND 1000ULL
#define MILLISECOND 1000000ULL
#define SECOND 1000000000ULL
#define NEVER UINT64_MAX

/* Work is in instructions. Calls and pauses count as some, since they take time too. */
#define MOST_CREDIT 8000000000

#define MOST_TIMERS 1024
#define MOST_INHERITED 64

/* The values of @holder beside a task's index. */
#define HOLDER_WATCHDOG 0x7fffffffU
#define HOLDER_BUSY 0x80000000U /* added while a task is changing the schedule */

enum task_state {
	TASK_FREE,
	TASK_READY, /* in the queue, or running */
	TASK_WAITING,
	TASK_AWAY,     /* lost its turn in a call that blocked, and goes on beside the others */
	TASK_ENDING,   /* keeps the turn until the kernel has finished with it */
	TASK_RELEASED, /* has left the turns for good, and has yet to notice */
};

/* What makes a waiting task try its call again. */
enum wake_reason {
	EVENT_CALL = 1 << 0, /* another task made a system call */
	EVENT_END = 1 << 1,  /* a thread or a process ended */
	EVENT_LOOK = 1 << 2, /* time has passed, so something may have come from outside */
	/*
	 * All tasks wait. The host decides when the next EVENT_LOOK comes, so anything that the run
	 * itself has done must be found now.
	 */
	EVENT_IDLE = 1 << 3,
};

/* What shows that a task is spinning. */
struct spin {
	uint64_t paused_at;  /* its instructions at its last pause */
	uint64_t length;     /* instructions between its last two pauses */
	uint64_t spins;	     /* pauses, and looks that found no change, in this turn */
	int64_t interval;    /* branches from one look at its registers to the next */
	uint64_t alike;	     /* looks in a row at which at most one register had changed */
	struct context seen; /* at the last look */
	uint64_t stack_seen; /* a hash of the top of its stack then, or 0 if none was made */
};

/* A thread, from its clone to its end, through any exec. */
struct task {
	uint32_t bell; /* the futex that it sleeps on */
	uint8_t state;
	uint8_t wanted, reasons; /* events: those that it waits for, and those that woke it */
	uint8_t cpus;		 /* its affinity on the stable machine */
	bool signalled;		 /* another task may have sent it a signal */
	bool wants_turn;	 /* it sets this itself, without holding the turn */
	bool suspended;		 /* in vfork() */
	bool writes_outside; /* its present call may wait for a reader of the command's output */
	bool asked_id;	     /* of a process or thread, in its last system call */
	bool gave_way; /* it is spinning, and waits in the queue for another task to do something */
	bool short_turn;  /* its next turn is brief: for a handler, or as it was @interrupted */
	bool head_start;  /* it was woken, and has not used up its allowance since */
	bool interrupted; /* in its head start, by a task that it woke */
	bool in_step;	  /* it has no head starts and no allowance: see queue.c */
	uint64_t ticket;  /* its place in the queue */
	uint64_t first_ticket; /* that it was started with */
	uint64_t rank;	       /* among those with a head start, the highest goes first */
	int64_t allowance;     /* the work that it may do before it goes to the back of the queue */
	int64_t kept_allowance; /* of a head start that is suspended while another task spins */
	uint64_t deadline;	/* of its wait */
	uintptr_t futex;	/* that it waits on, or 0 */
	uint64_t futex_ticket;	/* its place among those that wait there */
	uint32_t futex_bits;
	bool futex_shared;

	int pid, tid, parent_pid;
	uint32_t memory;       /* the same for tasks that share an address space */
	uint32_t slot;	       /* in the ledger */
	uint32_t vfork_parent; /* the index, plus one, of the task that waits for its exec */
	uint64_t counted;      /* its instructions when the clock last took them in */
	int64_t turn_left;     /* in backward and indirect branches */
	struct spin spin;
	/* In units of work: its own, that of its process's ended threads, and of ended children. */
	uint64_t work, threads_work, children_work;
	uint64_t date_step; /* how far its process's date is ahead of the run's */
};

enum timer_kind {
	TIMER_FREE,
	TIMER_INTERVAL, /* of setitimer() */
	TIMER_POSIX,
	TIMER_DESCRIPTOR,
};

/* A clock as a program names it. */
struct clock {
	enum {
		CLOCK_IS_OTHER,
		CLOCK_IS_DATE,
		CLOCK_IS_UPTIME,
		CLOCK_IS_PROCESS,
		CLOCK_IS_THREAD
	} kind;
	int id; /* of the process or thread */
};

/* The kernel's own timer exists, but is never set while the process takes turns. */
struct timer {
	enum timer_kind kind;
	int pid, id;
	struct clock clock;
	uint64_t deadline, interval; /* on its CPU clock, or else on the run's */
	uint64_t real_deadline;
	int signal, tid; /* no signal if 0; to the whole process if @tid is 0 */
	void *value;
	uint64_t expiries; /* that its process has yet to add to the descriptor */
};

struct schedule {
	uint32_t holder;
	uint32_t bell;	   /* the futex that the watchdog sleeps on */
	uint32_t progress; /* rises whenever the holder comes to the schedule */
	bool over;	   /* the command has ended, and all tasks are released */
	bool unwatched;	   /* the watchdog sleeps, as a lone task with no timers needs none */
	bool any_left;	   /* some task has gone on beside the others */
	int watchdog_pid, watchdog_tid;
	int leaving_pid, leaving_tid; /* a thread that has ended, but may still be in the kernel */

	uint32_t task_count, live_tasks, timer_count, memory_count;
	uint64_t ticket_count;
	unsigned events;	     /* that waiting tasks have yet to hear of */
	bool contended;		     /* when the turn was last given, another task was ready too */
	bool has_run;		     /* some task has, since the last EVENT_IDLE */
	int64_t turn_length;	     /* in backward and indirect branches */
	int64_t allowance;	     /* of a task with no head start, in work */
	int64_t credit;		     /* for head starts, in work */
	uint64_t interruptions_paid; /* the @work that pays for all so far: see futex.c */
	uint64_t empty_spins;	     /* spins in a row that showed no sign of progress */
	uint64_t signals_sent;

	/* The run's time is @work / @rate + @skipped nanoseconds. */
	uint64_t work, rate, skipped;
	uint64_t next_look;
	uint64_t first_date, first_uptime; /* what the program's clocks show at time 0 */
	uint64_t real_start, real_seen;	   /* on the host's CLOCK_MONOTONIC */
	uint64_t idle_since;		   /* on that too; 0 unless all tasks are waiting */

	/* Pipes, sockets and terminals that the command was started with. */
	struct {
		uint64_t device, inode;
	} inherited[MOST_INHERITED];
	uint32_t inherited_count;
	/* Until it has made both ends of a connection, whatever a socket brings is from outside. */
	bool has_bound, has_connected;

	struct timer timers[MOST_TIMERS];
	struct task tasks[LEDGER_SLOTS];
};

/* Return: NULL unless the run takes turns. */
static inline struct schedule *ledger_schedule(const struct ledger *ledger)
{
	return ledger_part(ledger, ledger->schedule_at);
}

static inline bool task_is_live(const struct task *task)
{
	return task->state != TASK_FREE && task->state != TASK_RELEASED;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): their first argument is a name to declare. */
#define FOR_LIVE_TASKS(task, schedule)                                  \
	for (struct task *task = (schedule)->tasks;                     \
	     task < (schedule)->tasks + (schedule)->task_count; task++) \
		if (task_is_live(task))

#define FOR_TIMERS(timer, schedule)                                         \
	for (struct timer *timer = (schedule)->timers;                      \
	     timer < (schedule)->timers + (schedule)->timer_count; timer++) \
		if (timer->kind != TIMER_FREE)
/* NOLINTEND(bugprone-macro-parentheses) */

/* queue.c: who runs next. A bell is a futex to sleep on. The other calls are for the holder. */
void bell_ring(uint32_t *bell);
/* Sleep until *@bell is no longer @seen, a signal comes, or @ns have passed. */
void bell_await(uint32_t *bell, uint32_t seen, uint64_t ns);
/* There is now more than a lone task. */
void bell_ring_if_unwatched(struct schedule *schedule);
/* Put @task at the back of the queue. */
void queue_add(struct schedule *schedule, struct task *task);
/* End the wait of @task. It goes first, with a head start, if there is credit for that. */
void queue_wake(struct schedule *schedule, struct task *task);
/* If any task spins, @task goes to the back, and its head start waits until none does. */
void queue_let_spinners_pass(struct schedule *schedule, struct task *task);
/* @task has done @work. */
void queue_charge(struct schedule *schedule, struct task *task, int64_t work);
/* Queue the tasks that wait for the events so far. */
void queue_tell_events(struct schedule *schedule);
/* Signal @number, or news of a timerfd if 0, has gone to thread @tid; with 0, to process @pid; with
 * both 0, to any. */
void queue_note_signal(struct schedule *schedule, int pid, int tid, int number);
/* Return: who is to have the turn next, as a value for @holder. */
uint32_t queue_next(struct schedule *schedule);
void queue_hand_over(struct schedule *schedule, uint32_t next);

/* tasks.c: their beginnings and ends. */
struct task *task_add(struct schedule *schedule);
/* Return: the task of thread @tid, or the first of process @pid; or NULL. */
struct task *task_of_thread(struct schedule *schedule, int tid);
struct task *task_of_process(struct schedule *schedule, int pid);
/* The task has called exec or ended, so a parent that made it with vfork() can go on. */
void task_wake_vfork_parent(struct schedule *schedule, struct task *task);
void task_remove(struct schedule *schedule, struct task *task);
/* Nothing may run until the kernel has cleared the ID of a thread that has ended. */
void task_await_leaver(struct schedule *schedule);
void tasks_remove_process(struct schedule *schedule, int pid);
void tasks_release_process(struct schedule *schedule, int pid);

/* time.c: the run's clock, and its timers. */
uint64_t real_time(int clock);
/* Sleep, with the turn, until the host's CLOCK_MONOTONIC shows @real_deadline. */
void real_sleep_until(struct schedule *schedule, uint64_t real_deadline);
uint64_t time_now(const struct schedule *schedule);
/* The time that @clock's timers count in. */
uint64_t time_on(struct schedule *schedule, struct clock clock);
/* Return: the time until the first wait or timer ends, or NEVER. */
uint64_t time_to_next_deadline(struct schedule *schedule);
/* All tasks have been waiting for @ns. Let that much pass, but not beyond the next deadline. */
void time_end_idling(struct schedule *schedule, uint64_t ns);
void time_fire_timers(struct schedule *schedule);

/* Times of centuries are as good as none. */
static inline uint64_t time_after(uint64_t start, uint64_t ns)
{
	return ns >= NEVER / 4 ? NEVER : start + ns;
}

static inline uint64_t time_until(uint64_t deadline, uint64_t now)
{
	return deadline == NEVER ? NEVER : deadline - smaller(deadline, now);
}

static inline uint64_t ns_of(struct timespec time)
{
	return (uint64_t)time.tv_sec >= NEVER / 2 / SECOND ? NEVER
							   : time.tv_sec * SECOND + time.tv_nsec;
}

static inline struct timespec timespec_of(uint64_t ns)
{
	return (struct timespec){ (time_t)(ns / SECOND), (long)(ns % SECOND) };
}

#endif
