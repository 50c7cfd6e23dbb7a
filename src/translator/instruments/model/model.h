/*
 * Runs a thread's paths on the reference CPU. It takes them a slice at a time, and lays out their
 * branches, lines of code and data accesses as three plain lists. Each list then has a short loop
 * in which the host seldom mispredicts anything, and only a miss has to find out whose it was.
 */
#ifndef TRANSLATOR_INSTRUMENTS_MODEL_MODEL_H
#define TRANSLATOR_INSTRUMENTS_MODEL_MODEL_H

#include "translator/engine/log.h"
#include "translator/instruments/model/caches.h"
#include "translator/instruments/model/kernel.h"
#include "translator/instruments/model/path_costs.h"
#include "translator/instruments/model/stalls.h"
#include "translator/instruments/tree.h"

#define SLICE_STEPS 256

/* One run of a path. */
struct step {
	const struct path *path;
	struct node *node; /* that has its cost */
	/* Where its part of each list ends, and the instructions of the slice up to its own end. */
	uint16_t branches, lines, accesses, instructions;
};

/* What the threads of a process share. They take no lock: a race only changes what is cached. */
struct model_machine {
	struct predictor predictor;
	struct outer_caches caches;
	uint32_t resets;
	uintptr_t heap_end;
	struct pages pages;
};

/* What each thread has to itself. Starts zeroed. */
struct model_core {
	struct model_machine *machine;
	struct tree *tree;
	uint32_t resets; /* of the machine, that it has followed */
	uint64_t history, position;
	unsigned unissued; /* instructions that have not yet made up a cycle */
	struct finished_syscall call;
	bool in_syscall;
	struct stalls stalls;
	struct l1_cache data, code;

	/* The first step is the last of the slice before, whose final branch was still open. */
	struct step steps[1 + SLICE_STEPS];
	bool mispredicted[8 + SLICE_STEPS];
	uint32_t branches[3 * SLICE_STEPS + 2];
	uint32_t lines[MOST_CODE_LINES * SLICE_STEPS];
	uint8_t last_bytes[MOST_ACCESSES * SLICE_STEPS + 1];
};

void model_start(struct model_core *core, struct model_machine *machine, struct tree *tree);
/* Empty the caches and the predictor. */
void model_reset(struct model_machine *machine);

/* Run @count steps, which follow the first. Return: the end of their @addresses. */
const uint64_t *model_run(struct model_core *core, size_t count, const uint64_t *addresses);
/* Finish the last step, a string instruction or a gather, from what was captured of it. */
void model_run_elements(struct model_core *core, unsigned capture, const union record *operands);
/* The thread is about to make a system call; and it has come back from what it was doing. */
void model_enter_syscall(struct model_core *core, const struct context *context);
void model_resume(struct model_core *core, const struct context *context);

#endif
