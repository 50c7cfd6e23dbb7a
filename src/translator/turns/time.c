/* The run's clock, which follows work and skips what all tasks spend waiting; and its timers. */
#include "translator/turns/schedule.h"

#include <signal.h>

#define LONGEST_NAP (100 * MILLISECOND)

uint64_t real_time(int clock)
{
	struct timespec now = { 0 };

	sys(SYS_clock_gettime, clock, &now);
	return ns_of(now);
}

/* In naps, so that the watchdog can tell this from a holder that is stuck. */
void real_sleep_until(struct schedule *schedule, uint64_t real_deadline)
{
	while (schedule->real_seen < real_deadline && !LOAD(schedule->over)) {
		uint64_t now = real_time(CLOCK_MONOTONIC);
		struct timespec nap =
			timespec_of(smaller(time_until(real_deadline, now), LONGEST_NAP));
		long result = now < real_deadline ? sys(SYS_nanosleep, &nap, NULL) : 0;

		if (!now || (result && result != -EINTR))
			return;
		schedule->real_seen = now;
		schedule->progress++;
	}
}

uint64_t time_now(const struct schedule *schedule)
{
	return schedule->work / schedule->rate + schedule->skipped;
}

uint64_t time_on(struct schedule *schedule, struct clock clock)
{
	uint64_t work = 0;

	if (clock.kind != CLOCK_IS_PROCESS && clock.kind != CLOCK_IS_THREAD)
		return time_now(schedule);
	FOR_LIVE_TASKS (task, schedule) {
		if (clock.kind == CLOCK_IS_PROCESS && task->pid == clock.id)
			work += task->work + task->threads_work;
		else if (clock.kind == CLOCK_IS_THREAD && task->tid == clock.id)
			work += task->work;
	}
	return work / schedule->rate;
}

/* A released process sets the kernel's timers instead, as soon as it notices. */
static bool is_running(struct schedule *schedule, const struct timer *timer)
{
	return timer->deadline != NEVER && task_of_process(schedule, timer->pid);
}

uint64_t time_to_next_deadline(struct schedule *schedule)
{
	uint64_t first = NEVER;

	FOR_LIVE_TASKS (task, schedule)
		if (task->state != TASK_AWAY)
			first = smaller(first, task->deadline);
	FOR_TIMERS (timer, schedule)
		if (timer->clock.kind < CLOCK_IS_PROCESS && is_running(schedule, timer))
			first = smaller(first, timer->deadline);
	return first == NEVER ? NEVER : time_until(first, time_now(schedule));
}

/* With no deadline to reach, a wait for the outside takes no time, and so leaves no trace. */
void time_end_idling(struct schedule *schedule, uint64_t ns)
{
	uint64_t most = time_to_next_deadline(schedule);

	if (most != NEVER)
		schedule->skipped += smaller(ns, most);
	STORE(schedule->idle_since, 0);
}

/* Any process may send a signal that looks like a timer's. */
static void send_signal(const struct timer *timer, uint64_t expiries)
{
	siginfo_t info = { .si_signo = timer->signal, .si_code = SI_TIMER };

	info.si_timerid = timer->id;
	info.si_overrun = (int)smaller(expiries - 1, INT32_MAX);
	info.si_ptr = timer->value;
	if (timer->tid)
		sys(SYS_rt_tgsigqueueinfo, timer->pid, timer->tid, timer->signal, &info);
	else
		sys(SYS_rt_sigqueueinfo, timer->pid, timer->signal, &info);
}

static void fire(struct schedule *schedule, struct timer *timer, uint64_t late)
{
	uint64_t expiries = timer->interval ? 1 + late / timer->interval : 1;
	uint64_t step = timer->interval ? expiries * timer->interval : NEVER;

	real_sleep_until(schedule, timer->real_deadline + (expiries - 1) * timer->interval);
	timer->deadline = time_after(timer->deadline, step);
	timer->real_deadline = time_after(timer->real_deadline, step);
	if (timer->signal) {
		send_signal(timer, expiries);
		queue_note_signal(schedule, timer->pid, timer->tid, timer->signal);
	} else if (timer->kind == TIMER_DESCRIPTOR) {
		timer->expiries += expiries;
		queue_note_signal(schedule, timer->pid, 0, 0);
	}
}

void time_fire_timers(struct schedule *schedule)
{
	FOR_TIMERS (timer, schedule) {
		if (!is_running(schedule, timer))
			continue;
		uint64_t now = time_on(schedule, timer->clock);

		if (now >= timer->deadline)
			fire(schedule, timer, now - timer->deadline);
	}
}
