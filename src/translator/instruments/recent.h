/*
 * Spares most paths the search of the tree, by remembering what each did when it last ran in the
 * same frame. The table starts small, as a program may have a thousand threads that do little.
 */
#ifndef TRANSLATOR_INSTRUMENTS_RECENT_H
#define TRANSLATOR_INSTRUMENTS_RECENT_H

#include "translator/engine/counters.h"
#include "translator/engine/sys.h"

/* Nodes are their ids in the tree. */
struct recent_run {
	uint64_t key;
	uint64_t to;	/* the location that its transfer led to; 0 for its own cost */
	uint32_t node;	/* the leaf that has that cost, or the callee */
	uint32_t frame; /* in which the thread went on */
	uint32_t calls; /* 0 for a jump that turned out not to be one */
	uint32_t return_pc;
};

struct recent {
	struct recent_run *runs;
	size_t mask, misses;
};

/* Return: false if there is no memory. */
bool recent_init(struct recent *recent);
void recent_free(struct recent *recent);
/* This may move the table. */
void recent_add(struct recent *recent, const struct recent_run *run);

static inline uint64_t recent_key(uint32_t frame, uint32_t path)
{
	return (uint64_t)frame << PATH_BITS | path;
}

/* Return: the entry in which such a run would be. */
static inline struct recent_run *recent_entry(const struct recent *recent, uint32_t frame,
					      uint32_t path, uint64_t to)
{
	return &recent->runs[(frame * 3 + path + to / 16) & recent->mask];
}

#endif
