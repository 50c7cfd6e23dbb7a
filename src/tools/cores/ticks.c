#include "tools/cores/ticks.h"

#include <steadycount/cores.h>
#include <string.h>

#define CALIBRATION_NS 100000

/* The kernel withdraws the TSC from this list if it stops, or differs between CPUs. */
static bool has_native_clock(void)
{
#if defined(__x86_64__)
	char sources[256];

	host_text(sources, sizeof(sources),
		  "/sys/devices/system/clocksource/clocksource0/available_clocksource");
	return strstr(sources, "tsc") != NULL;
#elif defined(__aarch64__)
	return true;
#else
	return false;
#endif
}

/* Of a few tries, keep the one least disturbed. */
static struct tick_anchor take_anchor(const struct tick_clock *clock)
{
	struct tick_anchor best = { 0 };
	uint64_t narrowest = UINT64_MAX;

	for (int i = 0; i < 5; i++) {
		uint64_t before = ticks_now(clock);
		uint64_t ns = host_clock_ns(CLOCK_MONOTONIC);
		uint64_t width = ticks_now(clock) - before;

		if (width < narrowest) {
			narrowest = width;
			best = (struct tick_anchor){ before + width / 2, ns };
		}
	}
	return best;
}

static double rate_since_origin(const struct tick_clock *clock)
{
	struct tick_anchor now = take_anchor(clock);

	return (double)(now.ns - clock->origin.ns) / (double)(now.ticks - clock->origin.ticks);
}

void ticks_calibrate(struct tick_clock *clock)
{
	*clock = (struct tick_clock){ .native = has_native_clock(), .ns_per_tick = 1 };
	if (!clock->native)
		return;
	clock->origin = take_anchor(clock);
	while (host_clock_ns(CLOCK_MONOTONIC) < clock->origin.ns + CALIBRATION_NS)
		;
	clock->ns_per_tick = rate_since_origin(clock);
}

void ticks_refine(struct tick_clock *clock)
{
	double rate = clock->native ? rate_since_origin(clock) : 1;

	/* A larger change means that the machine was suspended meanwhile. */
	if (rate > clock->ns_per_tick * 0.99 && rate < clock->ns_per_tick * 1.01)
		clock->ns_per_tick = rate;
}

uint64_t ticks_reference_hz(const struct tick_clock *clock)
{
#if defined(__x86_64__)
	if (clock->native)
		return (uint64_t)(1e9 / clock->ns_per_tick);
#endif
	return STEADY_UNKNOWN;
}
