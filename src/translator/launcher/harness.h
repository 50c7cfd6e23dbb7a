/* How often to run a benchmark: one rule for every harness. */
#ifndef TRANSLATOR_LAUNCHER_HARNESS_H
#define TRANSLATOR_LAUNCHER_HARNESS_H

#include <stdint.h>

#define HARNESS_INSTRUCTIONS 1000000
#define HARNESS_MOST_ITERATIONS 1000

/*
 * Return: how many iterations to count if one takes @instructions. That is enough to dilute what
 * the loop costs once, and a power of ten, so that two versions of a benchmark mostly run alike.
 */
static inline uint64_t harness_iterations(uint64_t instructions)
{
	uint64_t iterations = 1;

	while (iterations < HARNESS_MOST_ITERATIONS &&
	       iterations * instructions < HARNESS_INSTRUCTIONS)
		iterations *= 10;
	return iterations;
}

#endif
