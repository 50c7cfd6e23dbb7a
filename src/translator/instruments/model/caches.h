/* Which lines the reference CPU's caches hold. A line is an address divided by the line's size. */
#ifndef TRANSLATOR_INSTRUMENTS_MODEL_CACHES_H
#define TRANSLATOR_INSTRUMENTS_MODEL_CACHES_H

#include "translator/instruments/model/reference_cpu.h"

#define RECENT_LINES 2048

/*
 * A first-level cache replaces a line that has not been used recently. A hit on one that has been
 * changes nothing, and so needs only the one test of l1_is_recent(). Lines are their low halves.
 */
struct l1_cache {
	uint32_t recent[RECENT_LINES];
	uint32_t clearings; /* rises whenever a line may have stopped being recent */
	struct l1_set {
		uint32_t lines[L1_WAYS];
		uint8_t used; /* a bit for each way; when all would be set, the others are cleared
			       */
		uint8_t next; /* where the search for a victim starts */
	} sets[L1_SETS];
};

/* What the cores of one process share. The last level sees what misses in L2, and replaces by LRU.
 */
struct outer_caches {
	uint32_t l2[L2_LINES]; /* direct-mapped */
	uint32_t llc[LLC_SETS][LLC_WAYS];
};

/* Whether an access from line @first to line @last is within one recently used line. */
static inline bool l1_is_recent(const struct l1_cache *cache, uint32_t first, uint32_t last)
{
	return cache->recent[first % RECENT_LINES] == last;
}

void l1_empty(struct l1_cache *cache);
/* Return: whether it hit. */
bool l1_access(struct l1_cache *cache, uint32_t line);
/* Return: where a line that missed in the first level was found. */
enum level outer_access(struct outer_caches *caches, uint64_t line);

#endif
