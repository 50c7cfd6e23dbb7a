/*
 * What instruments see of the program's code, with no instruction set in it. A path is one block,
 * or a few that ran one after another, and takes one record in a thread's log (log.h).
 */
#ifndef TRANSLATOR_ENGINE_PATHS_H
#define TRANSLATOR_ENGINE_PATHS_H

#include "translator/engine/counters.h"
#include "translator/engine/facts.h"

struct area;
struct block;
struct instruction;
struct snapshot;

/* What the instruments want of the log. Once asked for, each stays on. */
enum log_feature {
	/* Without this, a path only adds to its site's counter in the thread, which is quicker. */
	LOG_KEPT = 1 << 0,
	LOG_SITES = 1 << 1,	/* every path has a site */
	LOG_STACKS = 1 << 2,	/* a path ends at each transfer, and knows its function */
	LOG_ADDRESSES = 1 << 3, /* record accesses, and have the engine's @annotate see each path */
	LOG_ALLOCATORS = 1 << 4,       /* capture their arguments; needs LOG_STACKS */
	LOG_WATCH_ALLOCATORS = 1 << 5, /* and call out as each starts: see log_watch() */
};

/* How a path may leave its function. Its record then holds the stack pointer. */
enum transfer {
	TRANSFER_NONE,
	TRANSFER_CALL,
	TRANSFER_RETURN,
	TRANSFER_JUMP, /* direct, and perhaps conditional, to the start of a function */
	TRANSFER_INDIRECT_JUMP,
};

/* The registers that follow a path's record, as its last instruction found them. */
enum capture {
	CAPTURE_NOTHING,
	CAPTURE_REPEATS,   /* source, destination before and after, count before and after */
	CAPTURE_GATHER,	   /* base, a vector of indices, and a vector of masks */
	CAPTURE_ARGUMENTS, /* the first four of a function; the record has the stack pointer */
};

#define GATHER_VECTOR_SIZE 32

static inline unsigned capture_operands(enum capture capture)
{
	if (capture == CAPTURE_GATHER)
		return 1 + 2 * GATHER_VECTOR_SIZE / sizeof(uint64_t);
	return capture == CAPTURE_REPEATS ? 5 : capture ? 4 : 0;
}

struct path {
	uintptr_t pc;	   /* of its first instruction */
	uintptr_t end;	   /* just after its last */
	uint64_t location; /* of @pc, as in sites.h */
	uint64_t function; /* the location of the function that holds @pc, or 0 if unknown */
	uint64_t last;	   /* the location of its last instruction */
	union {
		uint8_t counts[TRANSLATOR_EVENT_COUNT];
		uint64_t all_counts;
	};
	const void *note;  /* from the engine's @annotate, or NULL */
	uint32_t digest;   /* of its code, and the features that it was made for */
	uint32_t site;	   /* 0 unless it has lines, or with LOG_SITES */
	uint32_t previous; /* this path without its last block, or 0 */
	uint32_t next;	   /* in its bucket */
	uint8_t transfer, captures;
	uint8_t role;	   /* of the function whose arguments it captures */
	uint8_t addresses; /* how many it records */
	bool in_place;	   /* it was made without LOG_KEPT */
	bool is_generated; /* it then counts as having lines, since only they will name it */
	bool has_lines;	   /* its file holds debug information, so functions may be inlined in it */
};

/* A path as it is being made, from an earlier one and a block. */
struct path_draft {
	const struct path *previous; /* or NULL */
	const struct instruction *first;
	unsigned count;
	const struct access_plan *plan;
	const struct area *area;
};

/* By number. When the array grows, threads that still read the old one may go on doing so. */
extern HIDDEN struct path *paths;

/* These need the lock. */
void paths_snapshot(struct snapshot *snapshot);
/* Whether @instruction must be the last of its path. */
bool paths_end_at(const struct instruction *instruction, const struct area *area);
/* Return: the path of @block after the one that it is entered with, or 0 if there is no room. */
uint32_t paths_add(const struct block *block, const struct instruction *first,
		   const struct access_plan *plan, const struct area *area);

/* Return: what ran of @block's path, when a signal came after @done of the block's instructions. */
struct path paths_shortened(const struct block *block, unsigned done);

#endif
