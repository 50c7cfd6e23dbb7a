/* A thread's side of the schedule, and the system calls that are built on it. */
#ifndef TRANSLATOR_TURNS_TURN_H
#define TRANSLATOR_TURNS_TURN_H

#include "translator/engine/syscalls.h"
#include "translator/turns/turns.h"

/* These are newer than some of the headers that we build with. */
#ifndef SYS_epoll_pwait2
#define SYS_epoll_pwait2 441
#endif
#ifndef SYS_futex_waitv
#define SYS_futex_waitv 449
#endif
#ifndef SYS_futex_wake
#define SYS_futex_wake 454
#define SYS_futex_requeue 456
#endif

extern HIDDEN struct ledger *run_ledger;
extern HIDDEN struct schedule *schedule;

/*
 * turn.c. Between an enter and a leave the thread has the schedule to itself. Whenever it lets
 * others run, it may find that its process has been released: its task is then NULL.
 */
bool turn_enter(struct thread *thread);
void turn_leave(struct thread *thread);
/* Wait until the turn comes, and enter. */
bool turn_await(struct thread *thread);
/* End the turn. The thread keeps its place while it has an allowance; or it waits for @events. */
bool turn_yield(struct thread *thread);
bool turn_wait(struct thread *thread, unsigned events);
void turn_begin(struct thread *thread);
/* End the turn after @branches at most, or at the next system call. */
void turn_end_within(struct thread *thread, int64_t branches);
/* Take the thread's process out of the turns. */
void turn_release(struct thread *thread);
/* Bring the clock up to date with the thread's instructions. Return: the run's time. */
uint64_t turn_account(struct thread *thread);
/* Add @work that is not in instructions, and end the turn if that uses it up. */
bool turn_charge(struct thread *thread, uint64_t work);
/* Whether nothing in the run could end a wait of the holder's. */
bool turn_is_alone(void);
/* Return: the signals that are to be handled as soon as the thread goes on. */
uint64_t signals_waiting(const struct thread *thread);

/* spin.c */
void spin_begin_turn(struct thread *thread);

static inline uint32_t task_index(const struct task *task)
{
	return task - schedule->tasks;
}

static inline uint64_t instructions_of(const struct thread *thread)
{
	return thread->counters.direct[TRANSLATOR_INSTRUCTIONS] +
	       streak_instructions(&thread->counters);
}

static inline uint64_t argument(const struct thread *thread, int index)
{
	return context_argument(&thread->context, index);
}

/* Each call_...() below returns a system call's result, or one of these. */
enum {
	ASK_KERNEL = -5000, /* make the call as it is */
	CALL_AGAIN,	    /* run the system call instruction again, after any handler */
	WOULD_BLOCK,	    /* only from an attempt */
};

/* wait.c: a call that blocks is made without blocking, again whenever that may have changed. */
struct wait {
	long (*attempt)(struct thread *thread, struct wait *wait); /* NULL if it always blocks */
	void *call;						   /* for @attempt */
	unsigned events;
	uint64_t deadline;
	long timed_out;	      /* the result at the deadline */
	bool restarts;	      /* after a handler with SA_RESTART */
	const uint64_t *mask; /* the signal mask to wait with, or NULL */
};

long wait_for(struct thread *thread, struct wait *wait);
/* Make the thread's call, with @value as its argument @index. */
long call_with(const struct thread *thread, int index, uint64_t value);

/* clocks.c */
struct clock clock_named(const struct task *task, int id);
/* Read a valid timespec of the program's, or with a @unit of MICROSECOND a timeval. */
bool read_time(const void *time, uint64_t unit, uint64_t *ns);
void write_time(void *time, uint64_t unit, uint64_t ns);
/* Return: the deadline for @ns, which is a time on @clock if @absolute, and else a duration. */
uint64_t deadline_for(struct thread *thread, struct clock clock, bool absolute, uint64_t ns);
long call_clock(struct thread *thread);
long call_sleep(struct thread *thread);
enum syscall_outcome syscall_file_time(struct thread *thread);

/* timers.c */
long call_timer(struct thread *thread);
void timers_close_descriptor(struct thread *thread, int fd);
void timers_update_descriptors(int pid);
void timers_after_exec(int pid);
/* Hand the process's timers to the kernel. This needs no turn. */
void timers_release(int pid);

long call_futex(struct thread *thread);
long call_socket(struct thread *thread);
long call_stream(struct thread *thread);
long call_poll(struct thread *thread);
long call_select(struct thread *thread);
long call_epoll(struct thread *thread);
long call_signal_wait(struct thread *thread);
long call_child_wait(struct thread *thread);
long call_lock_or_message(struct thread *thread);
long call_clone(struct thread *thread);
long call_kill(struct thread *thread);

#endif
