#include "translator/instruments/model/caches.h"

#define ALL_WAYS ((1U << L1_WAYS) - 1)

/* Return: a value that no access with the index of @line can be looking for. */
static uint32_t other_than(uint32_t line)
{
	return line + RECENT_LINES / 2 + L1_SETS / 2;
}

void l1_empty(struct l1_cache *cache)
{
	cache->clearings++;
	for (uint32_t i = 0; i < RECENT_LINES; i++)
		cache->recent[i] = other_than(i);
	for (uint32_t i = 0; i < L1_SETS; i++) {
		cache->sets[i] = (struct l1_set){ 0 };
		for (int way = 0; way < L1_WAYS; way++)
			cache->sets[i].lines[way] = other_than(i);
	}
}

static void note_use(struct l1_cache *cache, struct l1_set *set, unsigned way)
{
	set->used |= 1U << way;
	if (set->used == ALL_WAYS) {
		set->used = 1U << way;
		cache->clearings++;
		for (int i = 0; i < L1_WAYS; i++)
			cache->recent[set->lines[i] % RECENT_LINES] = other_than(set->lines[i]);
	}
	cache->recent[set->lines[way] % RECENT_LINES] = set->lines[way];
}

bool l1_access(struct l1_cache *cache, uint32_t line)
{
	struct l1_set *set = &cache->sets[line % L1_SETS];
	unsigned found = 0;

#pragma GCC unroll 8
	for (int way = 0; way < L1_WAYS; way++)
		found |= (set->lines[way] == line) << way;
	if (found) {
		note_use(cache, set, __builtin_ctz(found));
		return true;
	}
	unsigned unused = ~set->used & ALL_WAYS;
	unsigned way =
		(set->next + __builtin_ctz((unused << L1_WAYS | unused) >> set->next)) % L1_WAYS;

	set->next = (way + 1) % L1_WAYS;
	set->lines[way] = line;
	note_use(cache, set, way);
	return false;
}

/* Each set is in order of use, the latest first. Tags are odd, so that an empty way matches none.
 */
static bool llc_access(struct outer_caches *caches, uint64_t line)
{
	uint32_t *set = caches->llc[line % LLC_SETS];
	uint32_t tag = 2 * (line / LLC_SETS) + 1, moving = tag;

	for (int way = 0; way < LLC_WAYS; way++) {
		uint32_t displaced = set[way];

		set[way] = moving;
		if (displaced == tag)
			return true;
		if (!displaced)
			break;
		moving = displaced;
	}
	return false;
}

enum level outer_access(struct outer_caches *caches, uint64_t line)
{
	/* A real one goes by physical addresses, which spread pages evenly. */
	uint64_t page = line / (MODEL_PAGE / LINE_SIZE);
	uint32_t *entry = &caches->l2[(line + (page >> 8) * 40503 * 64) % L2_LINES];

	if (*entry == (uint32_t)line)
		return LEVEL_L2;
	*entry = line;
	return llc_access(caches, line) ? LEVEL_LLC : LEVEL_MEMORY;
}
