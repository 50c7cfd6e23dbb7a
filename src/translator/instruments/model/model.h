/*
 * Runs a thread's paths on the reference CPU. It takes them a slice at a time, and lays out their
 * branches and data accesses as two plain lists. Each list then has a short loop in which the host
 * seldom mispredicts anything, and only a miss has to find out whose it was.
 */
#ifndef TRANSLATOR_INSTRUMENTS_MODEL_MODEL_H
#define TRANSLATOR_INSTRUMENTS_MODEL_MODEL_H

#include "translator/engine/log.h"
#include "translator/instruments/model/caches.h"
#include "translator/instruments/model/kernel.h"
#include "translator/instruments/model/path_costs.h"
#include "translator/instruments/model/stalls.h"
#include "translator/instruments/tree.h"

/* A step is one run of a path. Step 0 is the last of the slice before, whose branch was open. */
#define STEPS 256
#define SLICE_PATHS (STEPS - 1)

typedef uint64_t unaligned_word __attribute__((aligned(1), may_alias));

/* What the threads of a process share. They take no lock: a race only changes what is cached. */
struct model_machine {
	struct predictor predictor;
	struct outer_caches caches;
	uint32_t resets;
	uintptr_t heap_end;
	struct pages pages;
};

/* What a thread takes with it from one core to another. Starts zeroed. */
struct model_thread {
	const struct path_costs *costs; /* of its last step */
	uint32_t node;
	bool in_syscall;
	struct finished_syscall call;
};

/* What a thread has to itself while it runs. Starts zeroed. */
struct model_core {
	struct model_machine *machine;
	struct tree *tree;
	uint32_t resets; /* of the machine, that it has followed */
	uint64_t history, position;
	struct finished_syscall call;
	bool in_syscall;
	struct stalls stalls;
	struct l1_cache data, code;

	const struct path_costs *costs[STEPS];
	uint32_t nodes[STEPS]; /* of the tree, which take the steps' costs */
	uint32_t node_mask;    /* 0 if all are the first's */
	uint32_t next_pcs[STEPS];
	uint32_t progress[STEPS]; /* of the slice, up to the end of each step */
	uint8_t mispredictions[STEPS] __attribute__((aligned(8))); /* before each step */
	uint32_t branches[3 * STEPS];
	uint8_t last_bytes[MOST_ACCESSES * STEPS], access_steps[MOST_ACCESSES * STEPS];
};

static inline size_t progress_accesses(uint32_t progress)
{
	return (uint16_t)progress;
}

static inline size_t progress_instructions(uint32_t progress)
{
	return progress >> 16;
}

static inline struct node *model_node(const struct model_core *core, size_t step)
{
	return tree_node(core->tree, core->nodes[step & core->node_mask]);
}

void model_start(struct model_core *core, struct model_machine *machine, struct tree *tree);
void model_switch_in(struct model_core *core, const struct model_thread *thread);
void model_switch_out(const struct model_core *core, struct model_thread *thread);
/* Empty the caches and the predictor. */
void model_reset(struct model_machine *machine);

/*
 * Run a slice from the start of @batch: up to @last, or to the first record with operands. The
 * caller has set the nodes of its steps. Return: the number of those, for @progress.
 */
size_t model_run(struct model_core *core, const struct batch *batch, const union record *last);
/* The thread is about to make a system call; and it has come back from what it was doing. */
void model_enter_syscall(struct model_core *core, const struct context *context);
void model_resume(struct model_core *core, const struct context *context);

#endif
