/*
 * Noticing, with no system call, that a thread left its CPU. Some word changes when it does:
 *
 * - The head of a perf ring, where the kernel logs the time and kind of each switch.
 * - Where perf events are forbidden, the thread's rseq descriptor, which the kernel clears. The
 *   details then cost two system calls, but only after a switch.
 * - Failing both, the clock: a check makes those calls unless the last was too recent for a switch.
 */
#ifndef TOOLS_CORES_SWITCHES_H
#define TOOLS_CORES_SWITCHES_H

#include "perf/ring.h"
#include "tools/cores/ticks.h"

#include <steadycount/cores.h>

/* What the thread has used so far, by the kernel's accounts. */
struct thread_usage {
	uint64_t ticks, cpu_ns;
	uint64_t sleeps, preemptions;
};

struct switches {
	/* While both words keep their values, the thread has not been switched out. */
	const volatile uint64_t *word, *arming;
	uint64_t word_seen, arming_seen;
	uint64_t checked_at,
		longest_gap; /* in ticks: checks further apart than this may hide one */

	struct ring ring;
	bool uses_rseq;
	struct thread_usage usage;
};

/* Watch the calling thread. @switches must stay where it is. */
void switches_open(struct switches *switches, const struct tick_clock *clock);
void switches_close(struct switches *switches);

static inline bool switches_need_syscalls(const struct switches *switches)
{
	return !switches->ring.page && !switches->uses_rseq;
}

static inline bool switches_pending(const struct switches *switches)
{
	return *switches->word != switches->word_seen || *switches->arming != switches->arming_seen;
}

/* Return: whether the thread may have been switched out between the last check and @now. */
static inline bool switches_check(struct switches *switches, uint64_t now)
{
	uint64_t unseen = now - switches->checked_at;

	switches->checked_at = now;
	return switches_pending(switches) || unseen > switches->longest_gap;
}

/* Forget the switches so far. Return: a timestamp, after which any switch will be noticed. */
uint64_t switches_restart(struct switches *switches, const struct tick_clock *clock);
/*
 * Describe in @sample the switches since @start, and mark it if they took it from its CPU.
 * Return: the timestamp at which the sample ends, no earlier than @end.
 */
uint64_t switches_collect(struct switches *switches, const struct tick_clock *clock, uint64_t start,
			  uint64_t end, struct steady_sample *sample);

void thread_usage_read(struct thread_usage *usage, const struct tick_clock *clock);

#endif
