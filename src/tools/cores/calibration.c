#include "tools/cores/calibration.h"

#include "tools/cores/summary.h"

#include <sys/mman.h>
#include <unistd.h>

#define TRIES 15
#define CHAIN_STEPS 2000

uint64_t calibrate_fault_ns(const struct tick_clock *clock)
{
	size_t page = getpagesize();
	uint64_t times[TRIES];
	volatile char *pages = mmap(NULL, TRIES * page, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		return STEADY_UNKNOWN;
	madvise((void *)pages, TRIES * page, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < TRIES; i++) {
		uint64_t start = ticks_now(clock);

		pages[i * page] = 1;
		times[i] = ticks_to_ns(clock, ticks_now(clock) - start);
	}
	munmap((void *)pages, TRIES * page);
	return quantile(times, TRIES, 0.5);
}

/* Each step waits for the one before, so neither a cache nor a sibling changes its pace. */
uint64_t calibrate_arithmetic_ns(const struct tick_clock *clock)
{
	uint64_t times[TRIES];

	for (size_t i = 0; i < TRIES; i++) {
		uint64_t start = ticks_now(clock);
		unsigned long value = start | 1;

		for (int step = 0; step < CHAIN_STEPS; step++) {
			value *= value;
			__asm__ volatile("" : "+r"(value));
		}
		times[i] = ticks_to_ns(clock, ticks_now(clock) - start);
	}
	return quantile(times, TRIES, 0);
}
