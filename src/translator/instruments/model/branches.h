/*
 * The branch predictor. Like a modern core's, it learns from the branches that came before. Returns
 * are always predicted, as they nearly are by a stack of return addresses.
 */
#ifndef TRANSLATOR_INSTRUMENTS_MODEL_BRANCHES_H
#define TRANSLATOR_INSTRUMENTS_MODEL_BRANCHES_H

#include "translator/engine/sys.h"

#define WEIGHT_BITS 16
#define TARGET_BITS 12
#define SHORT_HISTORY                                                              \
	14 /* bits: one for each conditional branch, and three for an indirect one \
	    */
#define LONG_HISTORY 48
#define SURE_ENOUGH 12 /* a sum of weights that needs no more learning */

/* A branch is a word: a hash of its address above these, and bits that are the caller's own. */
#define BRANCH_TAKEN 1
#define BRANCH_INDIRECT 2
#define BRANCH_PRESENT 4
#define BRANCH_OWN_SHIFT 3
#define BRANCH_HASH_SHIFT 12

struct predictor {
	uint8_t ways_gone[1 << WEIGHT_BITS]; /* bit 1 for taken, and bit 0 for not */
	/* A hashed perceptron. Its three weights go by no history, a short one and a long one. */
	int8_t weights[3][1 << WEIGHT_BITS];
	/* The same three for indirect branches, of which the longest that is known decides. */
	struct target {
		uint32_t tag, pc;
	} targets[3][1 << TARGET_BITS]
		 [2]; /* with one way, two branches could evict each other for ever */
};

static inline uint32_t predicted_branch(uintptr_t pc, bool indirect)
{
	return (uint32_t)(pc * 0x9e3779b97f4a7c15 >> 32) >> BRANCH_HASH_SHIFT << BRANCH_HASH_SHIFT |
	       BRANCH_PRESENT | (indirect ? BRANCH_INDIRECT : 0);
}

static inline uint32_t with_history(uint32_t branch, uint64_t history, unsigned length)
{
	return (history & ~0ULL >> (64 - length)) * 0xff51afd7ed558ccd >> 32 ^ branch;
}

/*
 * Note the way that a branch went. One that has only ever gone that way is predicted by that alone,
 * and stays out of the history. Return: whether it needs the rest of the predictor.
 */
static inline bool predictor_screen(struct predictor *predictor, uint32_t branch)
{
	uint8_t *ways = &predictor->ways_gone[branch >> (32 - WEIGHT_BITS)];
	unsigned way = 1 + (branch & BRANCH_TAKEN), before = *ways;

	*ways = before | way;
	return (before ^ way) | (branch & BRANCH_INDIRECT);
}

void predictor_learn(int8_t *const weights[3], int direction);

/* @entry has the same tag, or else is the first way of its set. */
static inline void predictor_remember(struct target *entry, uint32_t tag, uint32_t target)
{
	if (entry->tag != tag)
		entry[1] = entry[0];
	*entry = (struct target){ tag, target };
}

/*
 * Only a branch that a shorter history gets wrong takes up room in the table of a longer one.
 * This and the next return whether the prediction was wrong.
 */
static inline bool predict_indirect(struct predictor *predictor, uint64_t *history, uint32_t branch,
				    uint32_t target)
{
	branch = branch >> BRANCH_HASH_SHIFT << BRANCH_HASH_SHIFT | BRANCH_PRESENT;
	const uint32_t tags[] = { branch, with_history(branch, *history, SHORT_HISTORY),
				  with_history(branch, *history, LONG_HISTORY) };
	struct target *entries[3];
	int longest = 0;

#pragma GCC unroll 3
	for (int i = 0; i < 3; i++) {
		struct target *set = predictor->targets[i][tags[i] >> (32 - TARGET_BITS)];

		entries[i] = &set[set[1].tag == tags[i]];
		longest = entries[i]->tag == tags[i] ? i : longest;
	}
	*history = *history << 3 ^ target * 0x9e3779b1 >> 26;
	if (entries[longest]->pc == target)
		return false;
	if (longest < 2 && entries[longest]->tag == tags[longest])
		predictor_remember(entries[longest + 1], tags[longest + 1], target);
	predictor_remember(entries[longest], tags[longest], target);
	return true;
}

static inline bool predict_conditional(struct predictor *predictor, uint64_t *history,
				       uint32_t branch)
{
	uint32_t with_short = with_history(branch, *history, SHORT_HISTORY);
	uint32_t with_long = with_history(branch, *history, LONG_HISTORY);
	int8_t *plain = &predictor->weights[0][branch >> (32 - WEIGHT_BITS)];
	int8_t *near = &predictor->weights[1][with_short >> (32 - WEIGHT_BITS)];
	int8_t *far = &predictor->weights[2][with_long >> (32 - WEIGHT_BITS)];
	int direction = 2 * (int)(branch & BRANCH_TAKEN) - 1;
	int agreement = (2 * (*plain + *near + *far) - 1) * direction;

	*history = 2 * *history + (branch & BRANCH_TAKEN);
	if (__builtin_expect(agreement > 2 * SURE_ENOUGH, 1))
		return false;
	predictor_learn((int8_t *const[]){ plain, near, far }, direction);
	return agreement < 0;
}

#endif
