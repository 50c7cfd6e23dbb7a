#include "tools/profile/pair_map.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define GOLDEN_RATIO 0x9e3779b97f4a7c15ULL

struct pair_slot {
	uint64_t wide;
	uint32_t narrow, value;
};

static struct pair_slot *find_slot(const struct pair_map *map, uint64_t wide, uint32_t narrow)
{
	uint64_t hash = (wide * GOLDEN_RATIO >> 29 ^ wide ^ (uint64_t)narrow << 17) * GOLDEN_RATIO;

	for (size_t at = hash >> 32;; at++) {
		struct pair_slot *slot = &map->slots[at & (map->capacity - 1)];

		if (!slot->value || (slot->wide == wide && slot->narrow == narrow))
			return slot;
	}
}

static bool grow(struct pair_map *map)
{
	struct pair_map grown = { .capacity = map->capacity ? 2 * map->capacity : 64 };

	grown.slots = reallocarray(NULL, grown.capacity, sizeof(*grown.slots));
	if (!grown.slots)
		return false;
	/* Each page from calloc() would fault twice: when it is read, and when it is written. */
	memset(grown.slots, 0, grown.capacity * sizeof(*grown.slots));
	for (size_t i = 0; i < map->capacity; i++) {
		const struct pair_slot *slot = &map->slots[i];

		if (slot->value) {
			*find_slot(&grown, slot->wide, slot->narrow) = *slot;
			grown.used++;
		}
	}
	free(map->slots);
	*map = grown;
	return true;
}

uint32_t *pair_map_at(struct pair_map *map, uint64_t wide, uint32_t narrow)
{
	struct pair_slot *slot;

	if (map->used >= map->capacity / 3 * 2 && !grow(map))
		return NULL;
	slot = find_slot(map, wide, narrow);
	if (!slot->value) {
		*slot = (struct pair_slot){ wide, narrow, 0 };
		map->used++;
	}
	return &slot->value;
}
