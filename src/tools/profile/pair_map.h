/* A hash table from two integers to an index. */
#ifndef TOOLS_PROFILE_PAIR_MAP_H
#define TOOLS_PROFILE_PAIR_MAP_H

#include <stddef.h>
#include <stdint.h>

/* Starts zeroed. Release @slots with free(). */
struct pair_map {
	struct pair_slot *slots;
	size_t used, capacity;
};

/*
 * Return: where the value of a key is kept until the next call, or NULL for lack of memory. A new
 * key has the value 0, and is forgotten unless it is given another.
 */
uint32_t *pair_map_at(struct pair_map *map, uint64_t wide, uint32_t narrow);

#endif
