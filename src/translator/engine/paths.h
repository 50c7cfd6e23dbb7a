/*
 * What instruments see of the program's code, with no instruction set in it. A path is one block,
 * or a few that ran one after another, and takes one record in a thread's log (log.h).
 */
#ifndef TRANSLATOR_ENGINE_PATHS_H
#define TRANSLATOR_ENGINE_PATHS_H

#include "translator/engine/counters.h"
#include "translator/engine/sys.h"

struct area;
struct block;
struct instruction;

/* What the instruments want of the log. Once asked for, each stays on. */
enum log_feature {
	LOG_PATHS = 1 << 0,
	LOG_SITES = 1 << 1,  /* every path has a site */
	LOG_STACKS = 1 << 2, /* a path ends at each transfer, and knows its function */
};

/* How a path may leave its function. Its record then holds the stack pointer. */
enum transfer {
	TRANSFER_NONE,
	TRANSFER_CALL,
	TRANSFER_RETURN,
	TRANSFER_JUMP, /* direct, and perhaps conditional, to the start of a function */
	TRANSFER_INDIRECT_JUMP,
};

/* The registers that follow a path's record, in this order, as its last instruction found them. */
enum capture {
	/* A repeated string instruction's count, and what it left of that. */
	CAPTURE_REPEATS = 1 << 0,
};

#define REPEATS_OPERANDS 2

static inline unsigned capture_operands(unsigned captures)
{
	return captures & CAPTURE_REPEATS ? REPEATS_OPERANDS : 0;
}

struct path {
	uintptr_t pc;	   /* of its first instruction */
	uintptr_t end;	   /* just after its last */
	uint64_t location; /* of @pc, as in sites.h */
	uint64_t function; /* the location of the function that holds @pc, or 0 if unknown */
	uint64_t last;	   /* the location of its last instruction */
	uint8_t counts[TRANSLATOR_EVENT_COUNT];
	uint32_t site;	   /* 0 unless it has lines, or with LOG_SITES */
	uint32_t previous; /* this path without its last block, or 0 */
	uint32_t next;	   /* in its bucket */
	uint8_t transfer, captures;
	bool has_lines; /* its file holds debug information, so functions may be inlined in it */
};

/* By number. When the array grows, threads that still read the old one may go on doing so. */
extern HIDDEN struct path *paths;

/* These need the lock. */
/* Whether @instruction must be the last of its path. */
bool paths_end_at(const struct instruction *instruction, const struct area *area);
/* Return: the path of @block after the one that it is entered with, or 0 if there is no room. */
uint32_t paths_add(const struct block *block, const struct instruction *first,
		   const struct area *area);

/* Return: what ran of @block's path, when a signal came after @done of the block's instructions. */
struct path paths_shortened(const struct block *block, unsigned done);

#endif
