/* Which lines the reference CPU's caches hold. A line is an address divided by the line's size. */
#ifndef TRANSLATOR_INSTRUMENTS_MODEL_CACHES_H
#define TRANSLATOR_INSTRUMENTS_MODEL_CACHES_H

#include "translator/instruments/model/reference_cpu.h"

#define RECENT_LINES 2048
#define ALL_WAYS ((1U << L1_WAYS) - 1)
#define EVERY_BYTE 0x0101010101010101

/*
 * A first-level cache replaces a line that has not been used recently. A hit on one that has been
 * changes nothing, and so needs only the one test of l1_is_recent(). Lines are their low halves.
 */
struct l1_cache {
	/* For some of the recent lines: the line itself, or the next if that is recent too. */
	uint32_t recent[RECENT_LINES];
	struct l1_set {
		uint32_t lines[L1_WAYS];
		union { /* a byte of each line, so that all can be compared at once */
			uint8_t tags[L1_WAYS];
			uint64_t all_tags;
		};
		uint32_t used;	 /* a bit for each way. When all would be set, they are cleared */
		uint32_t passed; /* the ways up to the last victim, which are searched last */
	} sets[L1_SETS];
};

/* What the cores of a process share. The last level sees what misses in L2, and replaces by LRU. */
struct outer_caches {
	uint32_t l2[L2_LINES]; /* direct-mapped */
	uint32_t llc[LLC_SETS][LLC_WAYS];
};

void l1_empty(struct l1_cache *cache);
void l1_clear_set(struct l1_cache *cache, struct l1_set *set);
/* Return: whether it hit. */
bool llc_access(struct outer_caches *caches, uint64_t line);

/* Whether an access from line @first to line @last is known to be within recently used lines. */
static inline bool l1_is_recent(const struct l1_cache *cache, uint32_t first, uint32_t last)
{
	return cache->recent[first % RECENT_LINES] - last <= 1;
}

/* The two lines from @first have just been used. */
static inline void l1_join(struct l1_cache *cache, uint32_t first)
{
	cache->recent[first % RECENT_LINES] = first + 1;
}

static INLINE void l1_use(struct l1_cache *cache, struct l1_set *set, unsigned way, uint32_t line)
{
	if (!USUALLY((set->used | 1U << way) != ALL_WAYS))
		l1_clear_set(cache, set);
	set->used |= 1U << way;
	cache->recent[line % RECENT_LINES] = line;
}

/* Return: whether it hit. */
static INLINE bool l1_access(struct l1_cache *cache, uint32_t line)
{
	struct l1_set *set = &cache->sets[line % L1_SETS];
	uint8_t tag = line / L1_SETS + (line / L1_SETS >> 8);
	uint64_t differences = set->all_tags ^ tag * EVERY_BYTE;

	for (uint64_t same = (differences - EVERY_BYTE) & ~differences & EVERY_BYTE << 7; same;
	     same &= same - 1) {
		unsigned way = __builtin_ctzll(same) / 8;

		if (USUALLY(set->lines[way] == line)) {
			l1_use(cache, set, way, line);
			return true;
		}
	}
	unsigned unused = set->used ^ ALL_WAYS;
	unsigned way = __builtin_ctz((unused & ~set->passed) | unused << L1_WAYS) % L1_WAYS;

	set->passed = (2U << way) - 1;
	set->lines[way] = line;
	set->tags[way] = tag;
	l1_use(cache, set, way, line);
	return false;
}

/* Return: where a line that missed in the first level was found. */
static inline enum level outer_access(struct outer_caches *caches, uint64_t line)
{
	/* A real one goes by physical addresses, which spread pages evenly. */
	uint64_t page = line / (MODEL_PAGE / LINE_SIZE);
	uint32_t *entry = &caches->l2[(line + (page >> 8) * 40503 * 64) % L2_LINES];

	if (USUALLY(*entry == (uint32_t)line))
		return LEVEL_L2;
	*entry = line;
	return llc_access(caches, line) ? LEVEL_LLC : LEVEL_MEMORY;
}

#endif
