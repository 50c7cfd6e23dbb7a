/*
 * A thread's counters. A block adds one to the counter for its length and its way of ending, so a
 * single addition counts instructions and every kind of branch.
 */
#ifndef TRANSLATOR_ENGINE_COUNTERS_H
#define TRANSLATOR_ENGINE_COUNTERS_H

#include "translator/translator.h"

#define BLOCK_LIMIT 16 /* instructions */
#define ACCESS_STRIPES 4

enum block_ending {
	ENDS_PLAINLY,
	ENDS_IN_JUMP,
	ENDS_IN_CONDITIONAL,
	ENDS_IN_CALL,
	BLOCK_ENDINGS
};

/*
 * Stores are what counting costs. So a block that ends in a conditional branch may make no
 * addition, and leave its count to whichever block runs next, which is translated knowing that
 * debt.
 */
struct debt {
	uint8_t instructions, conditionals;
};

#define LONGEST_CHAIN 24 /* instructions in a block and its debt */
#define MOST_CONDITIONALS_OWED 2
/* One for each debt. Blocks with none have two, so that neighbours need not wait for each other. */
#define BLOCK_COLUMNS (MOST_CONDITIONALS_OWED + 2)

struct counters {
	uint64_t blocks[LONGEST_CHAIN][BLOCK_ENDINGS][BLOCK_COLUMNS]; /* by length - 1 */
	uint64_t loads[ACCESS_STRIPES];
	uint64_t stores[ACCESS_STRIPES];
	uint64_t direct[TRANSLATOR_EVENT_COUNT];
	uint64_t rep_unused; /* iterations that were asked for, and so added, but did not run */
} __attribute__((aligned(64)));

static inline unsigned counters_column(struct debt debt, unsigned stripe)
{
	return debt.conditionals ? debt.conditionals + 1U : stripe % 2;
}

static inline void counters_pay(struct counters *counters, struct debt debt)
{
	counters->direct[TRANSLATOR_INSTRUCTIONS] += debt.instructions;
	counters->direct[TRANSLATOR_BRANCHES] += debt.conditionals;
	counters->direct[TRANSLATOR_CONDITIONAL_BRANCHES] += debt.conditionals;
}

/* Add the branches that end @times blocks. */
static inline void counts_add_endings(uint64_t *counts, enum block_ending ending, uint64_t times)
{
	counts[TRANSLATOR_BRANCHES] += ending != ENDS_PLAINLY ? times : 0;
	counts[TRANSLATOR_CONDITIONAL_BRANCHES] += ending == ENDS_IN_CONDITIONAL ? times : 0;
	counts[TRANSLATOR_CALLS] += ending == ENDS_IN_CALL ? times : 0;
}

/* Inline, so that callers outside the engine get a copy that uses vector registers. */
static inline void counters_total(const struct counters *counters,
				  uint64_t counts[TRANSLATOR_EVENT_COUNT])
{
	for (int event = 0; event < TRANSLATOR_EVENT_COUNT; event++)
		counts[event] = counters->direct[event];
	for (int ending = 0; ending < BLOCK_ENDINGS; ending++) {
		uint64_t blocks[BLOCK_COLUMNS] = { 0 }, instructions[BLOCK_COLUMNS] = { 0 };

		/* A block of length n is in the running sum n times. */
#pragma GCC unroll 8
		for (int length = LONGEST_CHAIN; length > 0; length--) {
#pragma GCC unroll 4
			for (int column = 0; column < BLOCK_COLUMNS; column++) {
				blocks[column] += counters->blocks[length - 1][ending][column];
				instructions[column] += blocks[column];
			}
		}
		for (int column = 0; column < BLOCK_COLUMNS; column++) {
			counts[TRANSLATOR_INSTRUCTIONS] += instructions[column];
			counts_add_endings(counts, ending, blocks[column]);
			if (column > 1)
				counts_add_endings(counts, ENDS_IN_CONDITIONAL,
						   (column - 1) * blocks[column]);
		}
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
