#include "translator/instruments/model/branches.h"

#define SHORT_HISTORY 14 /* bits: one for a conditional branch, and three for an indirect one */
#define LONG_HISTORY 48
#define SURE_ENOUGH 12 /* a sum of weights that needs no more learning */
#define HEAVIEST 31

/* The multiplication itself drops all but the last @length bits. */
static inline uint32_t with_history(uint32_t branch, uint64_t history, unsigned length)
{
	return history * (0xff51afd7ed558ccd << (64 - length)) >> 32 ^ branch;
}

/*
 * A branch that has only ever gone one way is predicted by that alone, and stays out of the
 * history. Keep only the others. Return: their end.
 */
static uint32_t *screen(struct predictor *predictor, uint32_t *branches, size_t count)
{
	uint32_t *kept = branches;

#pragma GCC unroll 4
	for (const uint32_t *at = branches; at < branches + count; at++) {
		uint32_t branch = *at;
		uint8_t *ways = &predictor->ways_gone[branch >> (32 - WEIGHT_BITS)];
		unsigned way = branch & (BRANCH_PRESENT | BRANCH_TAKEN | BRANCH_INDIRECT);
		unsigned before = *ways;

		*ways = (before | way) & ~BRANCH_INDIRECT;
		*kept = branch;
		kept += before != way;
	}
	return kept;
}

/* @entry has the same tag, or else is the first way of its set. */
static void remember(struct indirect_target *entry, uint32_t tag, uint32_t target)
{
	if (entry->tag != tag)
		entry[1] = entry[0];
	*entry = (struct indirect_target){ tag, target };
}

static inline struct indirect_target *entry_for(struct predictor *predictor, int table,
						uint32_t tag)
{
	struct indirect_target *set = predictor->targets[table][tag >> (32 - TARGET_BITS)];

	return &set[set[1].tag == tag];
}

/*
 * Only a branch that a shorter history gets wrong takes up room in the table of a longer one.
 * This and the next return whether the prediction was wrong.
 */
static INLINE bool predict_indirect(struct predictor *predictor, uint64_t history, uint32_t branch,
				    uint32_t target)
{
	const uint32_t tags[] = { branch, with_history(branch, history, SHORT_HISTORY),
				  with_history(branch, history, LONG_HISTORY) };
	struct indirect_target *longer = NULL;

#pragma GCC unroll 3
	for (int i = 2; i >= 0; i--) {
		struct indirect_target *entry = entry_for(predictor, i, tags[i]);

		if (i && entry->tag != tags[i]) {
			longer = entry;
			continue;
		}
		if (USUALLY(entry->pc == target))
			return false;
		if (i < 2 && entry->tag == tags[i])
			remember(longer, tags[i + 1], target);
		remember(entry, tags[i], target);
		break;
	}
	return true;
}

/* It is read afresh, or else the compiler keeps copies for every branch. */
static inline void learn(volatile int8_t *weight, int direction)
{
	int before = (int)*weight;

	*weight = (int8_t)(before + (before == HEAVIEST * direction ? 0 : direction));
}

static INLINE bool predict_conditional(struct predictor *predictor, uint64_t history,
				       uint32_t branch)
{
	const int shift = 32 - WEIGHT_BITS;
	int8_t *plain = &predictor->weights[0][branch >> shift];
	int8_t *near =
		&predictor->weights[1][with_history(branch, history, SHORT_HISTORY) >> shift];
	int8_t *far = &predictor->weights[2][with_history(branch, history, LONG_HISTORY) >> shift];
	/* A sum of zero or more stands for falling through. */
	int flip = (int)(branch & BRANCH_PRESENT) - 1, agreement = (*plain + *near + *far) ^ flip;

	if (USUALLY(agreement >= SURE_ENOUGH))
		return false;
	learn(plain, flip | 1);
	learn(near, flip | 1);
	learn(far, flip | 1);
	return agreement < 0;
}

size_t predictor_run(struct predictor *predictor, uint64_t *thread_history, uint32_t *branches,
		     size_t count, const uint32_t *targets)
{
	uint64_t history = *thread_history;
	uint32_t *wrong = branches;

	for (const uint32_t *at = branches, *end = screen(predictor, branches, count); at < end;
	     at++) {
		uint32_t branch = *at;

		if (branch & BRANCH_INDIRECT) {
			uint32_t step = branch_step(branch), target = targets[step];

			*wrong = branch;
			wrong += predict_indirect(
				predictor, history,
				branch & ~(BRANCH_OF_STEP(0xff) | BRANCH_PRESENT | BRANCH_TAKEN),
				target);
			history = history << 3 ^ target * 0x9e3779b1 >> 26;
			continue;
		}
		if (predict_conditional(predictor, history, branch))
			*wrong++ = branch;
		history = 2 * history + (branch & BRANCH_PRESENT);
	}
	*thread_history = history;
	return wrong - branches;
}
