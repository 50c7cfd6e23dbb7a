/*
 * A thread's counters. A chain of blocks adds one to the counter for its length and its branches,
 * so a single addition counts instructions and every kind of branch.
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
};

/* The branches that end a chain of blocks: two bits for each way of ending but the first. */
#define ONE_BRANCH(ending) ((1U << 2 * (ending)) >> 2)
#define BRANCHES(jumps, conditionals, calls)                                                 \
	((jumps)*ONE_BRANCH(ENDS_IN_JUMP) + (conditionals)*ONE_BRANCH(ENDS_IN_CONDITIONAL) + \
	 (calls)*ONE_BRANCH(ENDS_IN_CALL))

static inline unsigned branches_of_kind(unsigned branches, enum block_ending ending)
{
	return branches / ONE_BRANCH(ending) % 4;
}

/*
 * Stores are what counting costs. So a block that ends in a direct branch may make no addition, and
 * leave its count to whichever block runs next, which is translated knowing that debt.
 */
struct debt {
	uint8_t instructions, branches;
};

#define LONGEST_CHAIN 24 /* instructions in a block and its debt */

/* Whether there is a counter for @debt, however the next block ends. */
static inline bool debt_is_payable(struct debt debt)
{
	unsigned others = branches_of_kind(debt.branches, ENDS_IN_JUMP) +
			  branches_of_kind(debt.branches, ENDS_IN_CALL);

	return debt.instructions <= BLOCK_LIMIT && others <= 1 &&
	       others + branches_of_kind(debt.branches, ENDS_IN_CONDITIONAL) <= 2;
}

static const uint8_t chain_kinds[] = {
	BRANCHES(0, 1, 0), BRANCHES(1, 0, 0), BRANCHES(0, 0, 1), BRANCHES(0, 0, 0),
	BRANCHES(0, 2, 0), BRANCHES(1, 1, 0), BRANCHES(0, 1, 1), BRANCHES(0, 3, 0),
	BRANCHES(1, 2, 0), BRANCHES(0, 2, 1), BRANCHES(1, 0, 1), BRANCHES(1, 1, 1),
	BRANCHES(2, 0, 0), BRANCHES(2, 1, 0), BRANCHES(0, 0, 2), BRANCHES(0, 1, 2),
};

#define CHAIN_KINDS sizeof(chain_kinds)

struct counters {
	uint64_t chains[LONGEST_CHAIN][CHAIN_KINDS]; /* by length - 1 */
	uint64_t loads[ACCESS_STRIPES];
	uint64_t stores[ACCESS_STRIPES];
	uint64_t direct[TRANSLATOR_EVENT_COUNT];
	uint64_t rep_unused; /* iterations that were asked for, and so added, but did not run */
} __attribute__((aligned(64)));

static inline size_t chain_kind(struct debt chain)
{
	size_t kind = 0;

	while (chain_kinds[kind] != chain.branches)
		kind++;
	return kind;
}

static inline void counts_add_branches(uint64_t *counts, unsigned branches, uint64_t times)
{
	uint64_t conditionals = branches_of_kind(branches, ENDS_IN_CONDITIONAL) * times;
	uint64_t calls = branches_of_kind(branches, ENDS_IN_CALL) * times;

	counts[TRANSLATOR_BRANCHES] +=
		branches_of_kind(branches, ENDS_IN_JUMP) * times + conditionals + calls;
	counts[TRANSLATOR_CONDITIONAL_BRANCHES] += conditionals;
	counts[TRANSLATOR_CALLS] += calls;
}

static inline void counters_pay(struct counters *counters, struct debt debt)
{
	counters->direct[TRANSLATOR_INSTRUCTIONS] += debt.instructions;
	counts_add_branches(counters->direct, debt.branches, 1);
}

/* The engine may not touch the vector registers, but with them a region is much quicker. */
#if defined(__SSE2__) || defined(__ARM_NEON)
typedef uint64_t lanes __attribute__((vector_size(16), may_alias));
#else
typedef uint64_t lanes;
#endif

#define LANES (sizeof(lanes) / sizeof(uint64_t))
#define SUMS_AT_ONCE 4 /* so that they fit in registers */

static inline void counters_total(const struct counters *counters,
				  uint64_t counts[TRANSLATOR_EVENT_COUNT])
{
	uint64_t sum[TRANSLATOR_EVENT_COUNT];

	for (int event = 0; event < TRANSLATOR_EVENT_COUNT; event++)
		sum[event] = counters->direct[event];
#pragma GCC unroll 2
	for (size_t first = 0; first < CHAIN_KINDS; first += SUMS_AT_ONCE * LANES) {
		union {
			lanes wide[SUMS_AT_ONCE];
			uint64_t each[SUMS_AT_ONCE * LANES];
		} chains = { 0 }, instructions = { 0 };

		/* A chain of length n is in the running sum n times. */
		for (int length = LONGEST_CHAIN; length > 0; length--) {
			const lanes *row = (const lanes *)&counters->chains[length - 1][first];

#pragma GCC unroll 4
			for (int i = 0; i < SUMS_AT_ONCE; i++) {
				chains.wide[i] += row[i];
				instructions.wide[i] += chains.wide[i];
			}
		}
#pragma GCC unroll 8
		for (size_t i = 0; i < SUMS_AT_ONCE * LANES; i++) {
			sum[TRANSLATOR_INSTRUCTIONS] += instructions.each[i];
			counts_add_branches(sum, chain_kinds[first + i], chains.each[i]);
		}
	}
	for (int i = 0; i < ACCESS_STRIPES; i++) {
		sum[TRANSLATOR_LOADS] += counters->loads[i];
		sum[TRANSLATOR_STORES] += counters->stores[i];
	}
	sum[TRANSLATOR_REP_ITERATIONS] -= counters->rep_unused;
	for (int event = 0; event < TRANSLATOR_EVENT_COUNT; event++)
		counts[event] = sum[event];
}

static inline void counts_add(uint64_t *sum, const uint64_t *counts)
{
	for (int event = 0; event < TRANSLATOR_EVENT_COUNT; event++)
		sum[event] += counts[event];
}

/* sum += later - earlier */
static inline void counts_add_change(uint64_t *sum, const uint64_t *later, const uint64_t *earlier)
{
	for (int event = 0; event < TRANSLATOR_EVENT_COUNT; event++)
		sum[event] += later[event] - earlier[event];
}

#endif
