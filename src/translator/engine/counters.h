/*
 * A thread's counters. A streak of blocks adds one to the counter for its length and its branches,
 * so a single addition counts instructions and every kind of branch.
 */
#ifndef TRANSLATOR_ENGINE_COUNTERS_H
#define TRANSLATOR_ENGINE_COUNTERS_H

#include "translator/translator.h"

#define BLOCK_LIMIT 16 /* instructions */
#define ACCESS_STRIPES 4
#define PATH_BITS 21

enum block_ending {
	ENDS_PLAINLY,
	ENDS_IN_JUMP,
	ENDS_IN_CONDITIONAL,
	ENDS_IN_CALL,
};

/* The branches that end a streak of blocks: two bits for each way of ending but the first. */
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
	uint32_t instructions : 5, branches : 6;
	uint32_t path : PATH_BITS; /* of those blocks, if a log is kept (paths.h) */
};

#define LONGEST_STREAK 24 /* instructions in a block and its debt */

/* Whether there is a counter for @debt, however the next block ends. */
static inline bool debt_is_payable(struct debt debt)
{
	unsigned others = branches_of_kind(debt.branches, ENDS_IN_JUMP) +
			  branches_of_kind(debt.branches, ENDS_IN_CALL);

	return debt.instructions <= BLOCK_LIMIT && others <= 1 &&
	       others + branches_of_kind(debt.branches, ENDS_IN_CONDITIONAL) <= 2;
}

static const uint8_t streak_kinds[] = {
	BRANCHES(0, 1, 0), BRANCHES(1, 0, 0), BRANCHES(0, 0, 1), BRANCHES(0, 0, 0),
	BRANCHES(0, 2, 0), BRANCHES(1, 1, 0), BRANCHES(0, 1, 1), BRANCHES(0, 3, 0),
	BRANCHES(1, 2, 0), BRANCHES(0, 2, 1), BRANCHES(1, 0, 1), BRANCHES(1, 1, 1),
	BRANCHES(2, 0, 0), BRANCHES(2, 1, 0), BRANCHES(0, 0, 2), BRANCHES(0, 1, 2),
};

#define STREAK_KINDS sizeof(streak_kinds)

struct thread_counters {
	uint64_t streaks[LONGEST_STREAK][STREAK_KINDS]; /* by length - 1 */
	uint64_t loads[ACCESS_STRIPES];
	uint64_t stores[ACCESS_STRIPES];
	uint64_t direct[TRANSLATOR_EVENT_COUNT];
	uint64_t rep_unused; /* iterations that were asked for, and so added, but did not run */
} __attribute__((aligned(64)));

static inline size_t streak_kind(struct debt streak)
{
	size_t kind = 0;

	while (streak_kinds[kind] != streak.branches)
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

static inline void counters_pay(struct thread_counters *counters, struct debt debt)
{
	counters->direct[TRANSLATOR_INSTRUCTIONS] += debt.instructions;
	counts_add_branches(counters->direct, debt.branches, 1);
}

/* The engine may not touch the vector registers, but with them a region is much quicker. */
#if defined(__SSE2__) || defined(__ARM_NEON)
typedef uint64_t lanes __attribute__((vector_size(16), may_alias));
#define LANES 2
#define LANE(all, index) (all)[index]
#else
typedef uint64_t lanes;
#define LANES 1
#define LANE(all, index) (all)
#endif

static inline uint64_t streak_instructions(const struct thread_counters *counters)
{
	lanes streaks = { 0 }, instructions = { 0 };

	/* A streak of length n is in the running sum n times. */
	for (int length = LONGEST_STREAK; length > 0; length--) {
		const lanes *row = (const lanes *)counters->streaks[length - 1];
		lanes sum = { 0 };

#pragma GCC unroll 16
		for (size_t i = 0; i < STREAK_KINDS / LANES; i++)
			sum += row[i];
		streaks += sum;
		instructions += streaks;
	}
	return LANE(instructions, 0) + (LANES > 1 ? LANE(instructions, 1) : 0);
}

static inline void add_streak_branches(const struct thread_counters *counters, uint64_t *counts)
{
	lanes streaks[STREAK_KINDS / LANES] = { 0 };

	for (int row = 0; row < LONGEST_STREAK; row++) {
#pragma GCC unroll 16
		for (size_t i = 0; i < STREAK_KINDS / LANES; i++)
			streaks[i] += ((const lanes *)counters->streaks[row])[i];
	}
#pragma GCC unroll 16
	for (size_t kind = 0; kind < STREAK_KINDS; kind++)
		counts_add_branches(counts, streak_kinds[kind],
				    LANE(streaks[kind / LANES], kind % LANES));
}

/* Store the totals of @events. The other counts mean nothing. */
static inline void counters_sum(const struct thread_counters *counters, unsigned events,
				uint64_t counts[restrict TRANSLATOR_EVENT_COUNT])
{
	for (int event = 0; event < TRANSLATOR_EVENT_COUNT; event++)
		counts[event] = counters->direct[event];
	counts[TRANSLATOR_INSTRUCTIONS] += streak_instructions(counters);
	if (events == 1U << TRANSLATOR_INSTRUCTIONS)
		return;
	add_streak_branches(counters, counts);
	for (int i = 0; i < ACCESS_STRIPES; i++) {
		counts[TRANSLATOR_LOADS] += counters->loads[i];
		counts[TRANSLATOR_STORES] += counters->stores[i];
	}
	counts[TRANSLATOR_REP_ITERATIONS] -= counters->rep_unused;
}

static inline void counters_total(const struct thread_counters *counters,
				  uint64_t counts[TRANSLATOR_EVENT_COUNT])
{
	counters_sum(counters, ~0U, counts);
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
