/*
 * A thread's counters. A block adds one to the counter for its length and its way of ending, so a
 * single addition counts instructions and every kind of branch.
 */
#ifndef TRANSLATOR_ENGINE_COUNTERS_H
#define TRANSLATOR_ENGINE_COUNTERS_H

#include "translator/translator.h"

#define BLOCK_LIMIT 16 /* instructions */
/* Neighbouring blocks use different stripes, so that one addition need not wait for the other. */
#define BLOCK_STRIPES 2
#define ACCESS_STRIPES 4

enum block_ending {
	ENDS_PLAINLY,
	ENDS_IN_JUMP,
	ENDS_IN_CONDITIONAL,
	ENDS_IN_CALL,
	BLOCK_ENDINGS
};

struct counters {
	uint64_t blocks[BLOCK_LIMIT][BLOCK_ENDINGS][BLOCK_STRIPES]; /* by length - 1 */
	uint64_t loads[ACCESS_STRIPES];
	uint64_t stores[ACCESS_STRIPES];
	uint64_t direct[TRANSLATOR_EVENT_COUNT];
	uint64_t rep_unused; /* iterations that were asked for, and so added, but did not run */
} __attribute__((aligned(64)));

/* Inline, so that callers outside the engine get a copy that uses vector registers. */
static inline void counters_total(const struct counters *counters,
				  uint64_t counts[TRANSLATOR_EVENT_COUNT])
{
	uint64_t blocks[BLOCK_ENDINGS][BLOCK_STRIPES] = { 0 };
	uint64_t instructions[BLOCK_STRIPES] = { 0 };

	/* A block of length n is in the running sum n times. */
	for (int length = BLOCK_LIMIT; length > 0; length--) {
#pragma GCC unroll 4
		for (int ending = 0; ending < BLOCK_ENDINGS; ending++) {
			for (int i = 0; i < BLOCK_STRIPES; i++) {
				blocks[ending][i] += counters->blocks[length - 1][ending][i];
				instructions[i] += blocks[ending][i];
			}
		}
	}
	for (int event = 0; event < TRANSLATOR_EVENT_COUNT; event++)
		counts[event] = counters->direct[event];
	for (int i = 0; i < BLOCK_STRIPES; i++) {
		counts[TRANSLATOR_INSTRUCTIONS] += instructions[i];
		counts[TRANSLATOR_BRANCHES] += blocks[ENDS_IN_JUMP][i] +
					       blocks[ENDS_IN_CONDITIONAL][i] +
					       blocks[ENDS_IN_CALL][i];
		counts[TRANSLATOR_CONDITIONAL_BRANCHES] += blocks[ENDS_IN_CONDITIONAL][i];
		counts[TRANSLATOR_CALLS] += blocks[ENDS_IN_CALL][i];
	}
	for (int i = 0; i < ACCESS_STRIPES; i++) {
		counts[TRANSLATOR_LOADS] += counters->loads[i];
		counts[TRANSLATOR_STORES] += counters->stores[i];
	}
	counts[TRANSLATOR_REP_ITERATIONS] -= counters->rep_unused;
}

/* sum += later - earlier */
static inline void counts_add_change(uint64_t *sum, const uint64_t *later, const uint64_t *earlier)
{
	for (int event = 0; event < TRANSLATOR_EVENT_COUNT; event++)
		sum[event] += later[event] - earlier[event];
}

#endif
