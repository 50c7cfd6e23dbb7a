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

#define SLICE_PATHS 256
#define SLICE_BRANCHES (3 * SLICE_PATHS + 2)
#define FETCHED_PATHS 1024

/* One run of a path. */
struct step {
	const struct path *path;
	uint16_t accesses;     /* where its part of that list ends */
	uint16_t instructions; /* of the slice, up to its own end */
	bool mispredicted;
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
	struct finished_syscall call;
	bool in_syscall;
	struct stalls stalls;
	struct l1_cache data, code;

	/* A path's number, with the clearings of @code when all its lines were last recent there.
	 */
	uint64_t fetched[FETCHED_PATHS];

	/* The first step is the last of the slice before, whose final branch was still open. */
	struct path last_path; /* a copy, since one that a signal cut short does not last */
	struct step steps[1 + SLICE_PATHS];
	uint32_t owners[1 + SLICE_PATHS];
	uint32_t branches[SLICE_BRANCHES];   /* each has the number of its step */
	size_t branch_count;
	uint8_t last_bytes[MOST_ACCESSES * SLICE_PATHS + 1];
};

void model_start(struct model_core *core, struct model_machine *machine, struct tree *tree);
/* Empty the caches and the predictor. */
void model_reset(struct model_machine *machine);

/* Run a batch's first @count records, whose nodes are filled in. Return: the next address. */
const uint64_t *model_run(struct model_core *core, const struct batch *batch, size_t count);
/* Finish the last step, a string instruction or a gather, from what was captured of it. */
void model_run_elements(struct model_core *core, unsigned capture, const union record *operands);
/* The thread is about to make a system call; and it has come back from what it was doing. */
void model_enter_syscall(struct model_core *core, const struct context *context);
void model_resume(struct model_core *core, const struct context *context);

#endif
