/*
 * The branch predictor. Like a modern core's, it learns from the branches that came before. Returns
 * are always predicted, as they nearly are by a stack of return addresses.
 */
#ifndef TRANSLATOR_INSTRUMENTS_MODEL_BRANCHES_H
#define TRANSLATOR_INSTRUMENTS_MODEL_BRANCHES_H

#include "translator/engine/sys.h"

#define WEIGHT_BITS 16
#define TARGET_BITS 12

/* A branch is a word: these bits, a byte for the step that it belongs to, and a hash of its
 * address. */
#define BRANCH_PRESENT 1 /* and not taken. Adding one more makes it taken */
#define BRANCH_TAKEN 2
#define BRANCH_INDIRECT 4
#define BRANCH_OF_STEP(step) ((uint32_t)(step) << 8)

struct predictor {
	uint8_t ways_gone[1 << WEIGHT_BITS]; /* bit 1 for taken, and bit 0 for not */
	/* A hashed perceptron. Its three weights go by no history, a short one and a long one. */
	int8_t weights[3][1 << WEIGHT_BITS];
	/* The same three for indirect branches, of which the longest that is known decides. */
	struct indirect_target {
		uint32_t tag, pc;
	} targets[3][1 << TARGET_BITS]
		 [2]; /* with one way, two branches could evict each other for ever */
};

static inline uint32_t predicted_branch(uintptr_t pc, bool indirect)
{
	return (pc * 0x9e3779b97f4a7c15 >> 32 & ~(BRANCH_OF_STEP(0xff) | 7)) | BRANCH_PRESENT |
	       (indirect ? BRANCH_INDIRECT : 0);
}

static inline uint8_t branch_step(uint32_t branch)
{
	return branch >> 8;
}

/*
 * Run @count branches, of which the indirect ones went to the @targets of their steps.
 * Return: how many were mispredicted. Those are left at the start of @branches.
 */
size_t predictor_run(struct predictor *predictor, uint64_t *history, uint32_t *branches,
		     size_t count, const uint32_t *targets);

#endif
