/* Ordered timestamps from the CPU's own clock, and their conversion to nanoseconds. */
#ifndef TOOLS_CORES_TICKS_H
#define TOOLS_CORES_TICKS_H

#include "host/host.h"

struct tick_anchor {
	uint64_t ticks, ns;
};

struct tick_clock {
	bool native; /* false: ticks are the nanoseconds of CLOCK_MONOTONIC */
	double ns_per_tick;
	struct tick_anchor origin;
};

/* No instruction on one side of this overlaps with one on the other. */
static inline uint64_t ticks_now(const struct tick_clock *clock)
{
#if defined(__x86_64__)
	if (__builtin_expect(clock->native, true)) {
		uint32_t low, high;

		__asm__ volatile("lfence\nrdtsc\nlfence" : "=a"(low), "=d"(high) : : "memory");
		return (uint64_t)high << 32 | low;
	}
#elif defined(__aarch64__)
	if (__builtin_expect(clock->native, true)) {
		uint64_t ticks;

		__asm__ volatile("isb\nmrs %0, cntvct_el0\nisb" : "=r"(ticks) : : "memory");
		return ticks;
	}
#endif
	return host_clock_ns(CLOCK_MONOTONIC);
}

static inline uint64_t ticks_to_ns(const struct tick_clock *clock, uint64_t ticks)
{
	/* A difference is negative if the thread moved to a CPU whose clock is a little behind. */
	return (int64_t)ticks > 0 ? (uint64_t)((double)ticks * clock->ns_per_tick + 0.5) : 0;
}

/* Choose the clock and measure its rate, which takes 100 microseconds. */
void ticks_calibrate(struct tick_clock *clock);
/* Measure the rate again, over all the time since. */
void ticks_refine(struct tick_clock *clock);
/* Return: the rate at which the event ref-cycles counts, or STEADY_UNKNOWN. */
uint64_t ticks_reference_hz(const struct tick_clock *clock);

#endif
