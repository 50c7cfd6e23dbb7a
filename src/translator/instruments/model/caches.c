#include "translator/instruments/model/caches.h"

/* Return: a value that no access with the index of @line can be looking for. */
static uint32_t other_than(uint32_t line)
{
	return line + RECENT_LINES / 2 + L1_SETS / 2;
}

void l1_empty(struct l1_cache *cache)
{
	for (uint32_t i = 0; i < RECENT_LINES; i++)
		cache->recent[i] = other_than(i);
	for (uint32_t i = 0; i < L1_SETS; i++) {
		cache->sets[i] = (struct l1_set){ 0 };
		for (int way = 0; way < L1_WAYS; way++)
			cache->sets[i].lines[way] = other_than(i);
	}
}

void l1_clear_set(struct l1_cache *cache, struct l1_set *set)
{
	set->used = 0;
#pragma GCC unroll 8
	for (int way = 0; way < L1_WAYS; way++) {
		uint32_t line = set->lines[way],
			 *before = &cache->recent[(line - 1) % RECENT_LINES];

		cache->recent[line % RECENT_LINES] = other_than(line);
		*before -= *before == line;
	}
}

/* Each set is in order of use, the latest first. Tags are odd, so that an empty way matches none.
 */
bool llc_access(struct outer_caches *caches, uint64_t line)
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
