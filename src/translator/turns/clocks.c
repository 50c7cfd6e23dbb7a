/* The program's clocks, and its sleeps. */
#include "translator/turns/turn.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/times.h>

#define COUNTER_WORK 400    /* what reading the CPU's counter takes */
#define LOADER_READS 10	    /* glibc times its start with it, and does nothing with the answer */
#define TICK (SECOND / 100) /* of times(), as AT_CLKTCK has it */
#define DESCRIPTOR_CLOCK 3  /* in the low bits of a negative clock */
#define THREAD_CLOCK 4

struct clock clock_named(const struct task *task, int id)
{
	switch (id) {
	case CLOCK_REALTIME:
	case CLOCK_REALTIME_COARSE:
	case CLOCK_REALTIME_ALARM:
	case CLOCK_TAI:
		return (struct clock){ .kind = CLOCK_IS_DATE };
	case CLOCK_MONOTONIC:
	case CLOCK_MONOTONIC_COARSE:
	case CLOCK_MONOTONIC_RAW:
	case CLOCK_BOOTTIME:
	case CLOCK_BOOTTIME_ALARM:
		return (struct clock){ .kind = CLOCK_IS_UPTIME };
	case CLOCK_PROCESS_CPUTIME_ID:
		return (struct clock){ CLOCK_IS_PROCESS, task->pid };
	case CLOCK_THREAD_CPUTIME_ID:
		return (struct clock){ CLOCK_IS_THREAD, task->tid };
	}
	int owner = ~(id >> 3);

	if (id >= 0 || (id & 7) == DESCRIPTOR_CLOCK)
		return (struct clock){ .kind = CLOCK_IS_OTHER };
	if (id & THREAD_CLOCK && task_of_thread(schedule, owner ?: task->tid))
		return (struct clock){ CLOCK_IS_THREAD, owner ?: task->tid };
	if (!(id & THREAD_CLOCK) && task_of_process(schedule, owner ?: task->pid))
		return (struct clock){ CLOCK_IS_PROCESS, owner ?: task->pid };
	return (struct clock){ .kind = CLOCK_IS_OTHER };
}

/* What @clock shows when time_on() gives 0. */
static uint64_t origin_of(const struct task *task, struct clock clock)
{
	if (clock.kind == CLOCK_IS_DATE)
		return schedule->first_date + task->date_step;
	return clock.kind == CLOCK_IS_UPTIME ? schedule->first_uptime : 0;
}

bool read_time(const void *time, uint64_t unit, uint64_t *ns)
{
	const struct timespec *given = time;

	if (!user_readable(given, sizeof(*given)) || given->tv_sec < 0 ||
	    (uint64_t)given->tv_nsec >= SECOND / unit)
		return false;
	*ns = ns_of((struct timespec){ given->tv_sec, given->tv_nsec * (long)unit });
	return true;
}

static void put_time(void *time, uint64_t unit, uint64_t ns)
{
	*(struct timespec *)time =
		(struct timespec){ (time_t)(ns / SECOND), (long)(ns % SECOND / unit) };
}

/* The kernel writes there first, to find out whether it can be written. */
void write_time(void *time, uint64_t unit, uint64_t ns)
{
	if (time && sys(SYS_clock_gettime, CLOCK_MONOTONIC, time) == 0)
		put_time(time, unit, ns);
}

uint64_t deadline_for(struct thread *thread, struct clock clock, bool absolute, uint64_t ns)
{
	if (ns == NEVER)
		return NEVER;
	turn_account(thread);
	if (absolute)
		return time_after(0, time_until(ns, origin_of(thread->run.task, clock)));
	return time_after(time_on(schedule, clock), ns);
}

/* No program sees a time that the host has not reached, however fast its instructions ran. */
static uint64_t read_clock(struct thread *thread, struct clock clock)
{
	real_sleep_until(schedule, schedule->real_start + turn_account(thread));
	if (clock.kind == CLOCK_IS_DATE)
		ledger_note_unfixed(run_ledger, STEADY_SAW_DATE);
	return origin_of(thread->run.task, clock) + time_on(schedule, clock);
}

static uint64_t read_named(struct thread *thread, int id)
{
	return read_clock(thread, clock_named(thread->run.task, id));
}

bool turns_read_counter(struct thread *thread, uint64_t *ns)
{
	static unsigned reads;
	bool fixed = turn_enter(thread) && turn_charge(thread, COUNTER_WORK);

	if (LOAD(reads) < LOADER_READS)
		FETCH_ADD(reads, 1);
	else
		(fixed ? ledger_note_seen : ledger_note_unfixed)(run_ledger, STEADY_SAW_CLOCKS);
	if (fixed)
		*ns = read_named(thread, CLOCK_MONOTONIC);
	turn_leave(thread);
	return fixed;
}

static uint64_t children_time(const struct task *self)
{
	uint64_t work = 0;

	FOR_LIVE_TASKS (task, schedule)
		work += task->pid == self->pid ? task->children_work : 0;
	return work / schedule->rate;
}

/* Its other fields, such as the peak of memory, are the host's. */
static void fill_usage(struct thread *thread, int who, struct rusage *usage)
{
	uint64_t ns = read_named(thread, who == RUSAGE_THREAD ? CLOCK_THREAD_CPUTIME_ID
							      : CLOCK_PROCESS_CPUTIME_ID);

	put_time(&usage->ru_utime, MICROSECOND,
		 who == RUSAGE_CHILDREN ? children_time(thread->run.task) : ns);
	put_time(&usage->ru_stime, MICROSECOND, 0);
	ledger_note_unfixed(run_ledger, STEADY_SAW_MACHINE);
}

static long fill_times(struct thread *thread, struct tms *times)
{
	uint64_t ns = read_named(thread, CLOCK_PROCESS_CPUTIME_ID);

	if (times)
		*times = (struct tms){ .tms_utime = (clock_t)(ns / TICK),
				       .tms_cutime =
					       (clock_t)(children_time(thread->run.task) / TICK) };
	return (long)(read_named(thread, CLOCK_MONOTONIC) / TICK);
}

static void fill_clock(struct thread *thread, int id, struct timespec *time, bool resolution)
{
	struct clock clock = clock_named(thread->run.task, id);

	if (clock.kind == CLOCK_IS_OTHER)
		ledger_note_unfixed(run_ledger, STEADY_SAW_CLOCKS);
	else if (time)
		put_time(time, 1, resolution ? 1 : read_clock(thread, clock));
}

/* The usual call needs no check: the page that the stack pointer is in can be written. */
static bool is_surely_valid(const struct thread *thread)
{
	uintptr_t sp = context_sp(&thread->context), time = argument(thread, 1);

	return context_syscall(&thread->context) == SYS_clock_gettime &&
	       (unsigned)argument(thread, 0) <= CLOCK_BOOTTIME && time >= sp &&
	       time <= align_up(sp, SMALLEST_PAGE) - sizeof(struct timespec);
}

/* The real call is made first, to check the arguments. */
long call_clock(struct thread *thread)
{
	long number = context_syscall(&thread->context);
	long result = is_surely_valid(thread) ? 0 : syscall_make(&thread->context);
	void *first = (void *)argument(thread, 0), *second = (void *)argument(thread, 1);

	if (sys_failed(result))
		return result;
	if (number != SYS_clock_getres)
		ledger_note_seen(run_ledger, STEADY_SAW_CLOCKS);
	if (number == SYS_clock_gettime || number == SYS_clock_getres) {
		fill_clock(thread, (int)argument(thread, 0), second, number == SYS_clock_getres);
	} else if (number == SYS_getrusage) {
		fill_usage(thread, (int)argument(thread, 0), second);
	} else if (number == SYS_times) {
		result = fill_times(thread, first);
	} else if (number != SYS_gettimeofday) {
		result = (long)(read_named(thread, CLOCK_REALTIME) / SECOND);
		if (first)
			*(time_t *)first = result;
	} else if (first) {
		put_time(first, MICROSECOND, read_named(thread, CLOCK_REALTIME));
	}
	return result;
}

long call_sleep(struct thread *thread)
{
	bool named = context_syscall(&thread->context) == SYS_clock_nanosleep;
	bool absolute = named && argument(thread, 1) & TIMER_ABSTIME;
	int id = named ? (int)argument(thread, 0) : CLOCK_MONOTONIC;
	uint64_t ns;

	if ((id != CLOCK_REALTIME && id != CLOCK_MONOTONIC && id != CLOCK_BOOTTIME &&
	     id != CLOCK_TAI) ||
	    !read_time((void *)argument(thread, named ? 2 : 0), 1, &ns))
		return ASK_KERNEL;
	struct wait wait = { .deadline = deadline_for(thread, clock_named(thread->run.task, id),
						      absolute, ns) };
	long result = wait_for(thread, &wait);

	if (result == -EINTR && !absolute)
		write_time((void *)argument(thread, named ? 3 : 1), 1,
			   smaller(time_until(wait.deadline, time_now(schedule)), ns));
	return result;
}

/* Files get their times from the host, whose clock is ahead; make would call that skew. */
static void catch_up(struct thread *thread, struct timespec modified)
{
	uint64_t ns = ns_of(modified);

	if (ns <= schedule->first_date || ns > real_time(CLOCK_REALTIME) || !turn_enter(thread))
		return;
	const struct task *self = thread->run.task;
	uint64_t step = time_until(ns, schedule->first_date + turn_account(thread));

	FOR_LIVE_TASKS (task, schedule)
		if (task->pid == self->pid)
			task->date_step = larger(task->date_step, step);
	turn_leave(thread);
}

/* Only a file that is looked up by name counts: stdio looks at every descriptor that it uses. */
enum syscall_outcome syscall_file_time(struct thread *thread)
{
	long number = context_syscall(&thread->context);
	bool at_folder = number == SYS_newfstatat || number == SYS_statx;
	long result = syscall_make(&thread->context);

	if (result || (at_folder && (!argument(thread, 1) || !*(char *)argument(thread, 1))))
		return syscall_done(thread, result);
	if (number == SYS_statx) {
		struct statx_timestamp time = ((struct statx *)argument(thread, 4))->stx_mtime;

		catch_up(thread, (struct timespec){ time.tv_sec, time.tv_nsec });
	} else {
		catch_up(thread, ((struct stat *)argument(thread, at_folder ? 2 : 1))->st_mtim);
	}
	return syscall_done(thread, result);
}
