/* The program's timers: alarm() and setitimer(), timer_create(), and timerfd. time.c fires them. */
#include "translator/turns/turn.h"

#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/time.h>

#define SET_TICKS _IOW('T', 0, uint64_t) /* its header cannot be used beside libc's */
#define SIGNAL_TO_THREAD 4

struct setting {
	uint64_t interval, value;
};

static struct timer *find(int pid, enum timer_kind kind, int id)
{
	FOR_TIMERS (timer, schedule)
		if (timer->kind == kind && timer->pid == pid && timer->id == id)
			return timer;
	return NULL;
}

/* Return: NULL if there are too many, and the timer must be the kernel's. */
static struct timer *add(struct timer model)
{
	struct timer *timer = schedule->timers;

	while (timer < schedule->timers + schedule->timer_count && LOAD(timer->kind) != TIMER_FREE)
		timer++;
	if (timer == schedule->timers + MOST_TIMERS) {
		ledger_note_unfixed(run_ledger, STEADY_SAW_CLOCKS);
		return NULL;
	}
	model.deadline = NEVER;
	*timer = model;
	schedule->timer_count = larger(schedule->timer_count, timer - schedule->timers + 1);
	bell_ring_if_unwatched(schedule);
	return timer;
}

/* A timer that is due has yet to fire, so it must not seem to be off. */
static struct setting setting_of(const struct timer *timer)
{
	if (!timer || timer->deadline == NEVER)
		return (struct setting){ 0 };
	uint64_t left = time_until(timer->deadline, time_on(schedule, timer->clock));

	return (struct setting){ timer->interval, larger(left, MICROSECOND) };
}

static void set(struct thread *thread, struct timer *timer, struct setting setting, bool absolute)
{
	timer->deadline =
		setting.value ? deadline_for(thread, timer->clock, absolute, setting.value) : NEVER;
	timer->interval = setting.interval;
	timer->expiries = 0;
	timer->real_deadline =
		time_after(real_time(CLOCK_MONOTONIC),
			   time_until(timer->deadline, time_on(schedule, timer->clock)));
	ledger_note_seen(run_ledger, STEADY_SAW_CLOCKS);
}

static bool read_setting(uintptr_t address, uint64_t unit, struct setting *setting)
{
	const struct timespec *times = (const struct timespec *)address;

	return read_time(&times[0], unit, &setting->interval) &&
	       read_time(&times[1], unit, &setting->value);
}

static void write_setting(uintptr_t address, uint64_t unit, struct setting setting)
{
	if (!address)
		return;
	write_time((struct timespec *)address, unit, setting.interval);
	write_time((struct timespec *)address + 1, unit, setting.value);
}

static long get(struct thread *thread, enum timer_kind kind, uint64_t unit)
{
	struct timer *timer = find(thread->run.task->pid, kind, (int)argument(thread, 0));
	long result = syscall_make(&thread->context);

	if (result == 0 && timer)
		write_setting(argument(thread, 1), unit, setting_of(timer));
	return result;
}

static struct timer *interval_timer(const struct task *task, int which)
{
	static const int signals[] = { SIGALRM, SIGVTALRM, SIGPROF };
	int clock = which == ITIMER_REAL ? CLOCK_MONOTONIC : CLOCK_PROCESS_CPUTIME_ID;

	return find(task->pid, TIMER_INTERVAL, which)
		       ?: add((struct timer){ TIMER_INTERVAL, task->pid, which,
					      clock_named(task, clock), .signal = signals[which] });
}

/* Turning the kernel's timer off checks the call, and is what a new setting does to an old one. */
static long replace(struct thread *thread, struct timer *timer, int index, uint64_t unit)
{
	struct setting setting, old = setting_of(timer);

	if (!timer || !read_setting(argument(thread, index), unit, &setting))
		return ASK_KERNEL;
	long result = call_with(thread, index, (uintptr_t) & (struct itimerspec){ 0 });

	if (result)
		return result;
	write_setting(argument(thread, index + 1), unit, old);
	/* A descriptor's clock is not known, but no time since the start is as late as a date. */
	if (timer->kind == TIMER_DESCRIPTOR)
		timer->clock.kind =
			setting.value > schedule->first_date / 2 ? CLOCK_IS_DATE : CLOCK_IS_UPTIME;
	set(thread, timer, setting, index == 2 && argument(thread, 1) & TIMER_ABSTIME);
	return 0;
}

static long set_alarm(struct thread *thread)
{
	struct timer *timer = interval_timer(thread->run.task, ITIMER_REAL);
	uint64_t left = setting_of(timer).value;

	if (!timer)
		return ASK_KERNEL;
	set(thread, timer, (struct setting){ .value = (unsigned)argument(thread, 0) * SECOND },
	    false);
	return left ? (long)larger((left + SECOND / 2) / SECOND, 1) : 0;
}

static long create(struct thread *thread)
{
	const struct sigevent *event = (const struct sigevent *)argument(thread, 1);
	struct clock clock = clock_named(thread->run.task, (int)argument(thread, 0));
	long result = syscall_make(&thread->context);

	if (result || clock.kind == CLOCK_IS_OTHER)
		return result;
	int id = *(const int *)argument(thread, 2);
	struct timer timer = { TIMER_POSIX, thread->run.task->pid, id,
			       clock,	    .signal = SIGALRM,	   .value = (void *)(uintptr_t)id };

	if (event) {
		timer.signal = event->sigev_notify == SIGEV_NONE ? 0 : event->sigev_signo;
		timer.tid = event->sigev_notify & SIGNAL_TO_THREAD ? event->_sigev_un._tid : 0;
		timer.value = event->sigev_value.sival_ptr;
	}
	add(timer);
	return 0;
}

long call_timer(struct thread *thread)
{
	int pid = thread->run.task->pid, id = (int)argument(thread, 0);
	struct timer *timer;

	turn_account(thread);
	switch (context_syscall(&thread->context)) {
	case SYS_getitimer:
		return get(thread, TIMER_INTERVAL, MICROSECOND);
	case SYS_timer_gettime:
		return get(thread, TIMER_POSIX, 1);
	case SYS_timerfd_gettime:
		return get(thread, TIMER_DESCRIPTOR, 1);
	case SYS_setitimer:
		timer = (unsigned)id <= ITIMER_PROF ? interval_timer(thread->run.task, id) : NULL;
		return replace(thread, timer, 1, MICROSECOND);
	case SYS_timer_settime:
		return replace(thread, find(pid, TIMER_POSIX, id), 2, 1);
	case SYS_timerfd_settime:
		timer = find(pid, TIMER_DESCRIPTOR, id)
				?: add((struct timer){
					   .kind = TIMER_DESCRIPTOR, .pid = pid, .id = id });
		return replace(thread, timer, 2, 1);
	case SYS_timer_create:
		return create(thread);
	case SYS_timer_delete:
		if ((timer = find(pid, TIMER_POSIX, id)))
			timer->kind = TIMER_FREE;
		return ASK_KERNEL;
	default:
		return set_alarm(thread);
	}
}

static bool is_timer_descriptor(int fd)
{
	return sys(SYS_timerfd_gettime, fd, &(struct itimerspec){ 0 }) == 0;
}

/* A kernel that cannot be told the number is made to count one expiry itself. */
static void add_expiries(int fd, uint64_t expiries)
{
	struct itimerspec at_once = { .it_value.tv_nsec = 1 };
	struct timespec limit = { .tv_sec = 1 };
	struct pollfd ready = { fd, POLLIN, 0 };
	uint64_t unread = 0;

	if (sys(SYS_ppoll, &ready, 1, &(struct timespec){ 0 }, NULL) == 1)
		sys(SYS_read, fd, &unread, sizeof(unread));
	expiries += unread;
	if (sys(SYS_ioctl, fd, SET_TICKS, &expiries) &&
	    sys(SYS_timerfd_settime, fd, 0, &at_once, NULL) == 0)
		sys(SYS_ppoll, &ready, 1, &limit, NULL);
}

void timers_update_descriptors(int pid)
{
	FOR_TIMERS (timer, schedule) {
		if (timer->pid != pid || !timer->expiries)
			continue;
		if (is_timer_descriptor(timer->id))
			add_expiries(timer->id, timer->expiries);
		else
			timer->kind = TIMER_FREE;
		timer->expiries = 0;
		schedule->events |= EVENT_CALL;
	}
}

static void give_to_kernel(struct timer *shared)
{
	struct timer timer = *shared;
	struct setting setting = setting_of(&timer);
	uint64_t unit = timer.kind == TIMER_INTERVAL ? MICROSECOND : 1;
	struct timespec times[2];

	if (!SWAP_IF(shared->kind, timer.kind, TIMER_FREE) || !setting.value)
		return;
	write_setting((uintptr_t)times, unit, setting);
	if (timer.kind == TIMER_INTERVAL)
		sys(SYS_setitimer, timer.id, times, NULL);
	else
		sys(timer.kind == TIMER_POSIX ? SYS_timer_settime : SYS_timerfd_settime, timer.id,
		    0, times, NULL);
}

/* The timer lives on if there is a copy of the descriptor, which we do not follow. */
void timers_close_descriptor(struct thread *thread, int fd)
{
	struct timer *timer = find(thread->run.task->pid, TIMER_DESCRIPTOR, fd);

	if (timer)
		give_to_kernel(timer);
}

void timers_after_exec(int pid)
{
	FOR_TIMERS (timer, schedule)
		if (timer->pid == pid &&
		    (timer->kind == TIMER_POSIX ||
		     (timer->kind == TIMER_DESCRIPTOR && !is_timer_descriptor(timer->id))))
			timer->kind = TIMER_FREE;
}

void timers_release(int pid)
{
	FOR_TIMERS (timer, schedule)
		if (timer->pid == pid)
			give_to_kernel(timer);
}
