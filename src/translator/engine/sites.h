/*
 * Names for code that mean the same in every process of a run, wherever each has loaded it. All the
 * processes add to one table, and any of them may be killed, so it has no lock.
 */
#ifndef TRANSLATOR_ENGINE_SITES_H
#define TRANSLATOR_ENGINE_SITES_H

#include "base/objects.h"
#include "translator/engine/sys.h"

#define MOST_SITES ((size_t)1 << 21)
#define MOST_OBJECTS 65536

/* A location is an object's number above an offset in that object. */
#define LOCATION_OFFSET_BITS 48

static inline uint64_t location_in(uint32_t object, uint64_t offset)
{
	return (uint64_t)object << LOCATION_OFFSET_BITS | offset % (1ULL << LOCATION_OFFSET_BITS);
}

static inline uint32_t location_object(uint64_t location)
{
	return location >> LOCATION_OFFSET_BITS;
}

static inline uint64_t location_offset(uint64_t location)
{
	return location % (1ULL << LOCATION_OFFSET_BITS);
}

/* The instructions of a path (paths.h): those of its last block, and the site of the ones before.
 */
struct site {
	uint64_t location;
	uint64_t lengths; /* as in a block */
	uint32_t previous;
	uint16_t loads, stores; /* a bit for each instruction */
	uint8_t ending;		/* an enum block_ending */
	bool makes_syscall;
	uint32_t next; /* in its bucket */
};

/* Starts zeroed. Site 0 and object 0 stand for whatever did not fit. */
struct sites {
	uint32_t count, text_size;
	uint32_t objects[MOST_OBJECTS]; /* where each one's name is in @text, or 0 */
	char text[4 * MiB];
	uint32_t buckets[MOST_SITES / 4];
	struct site all[MOST_SITES];
};

uint32_t sites_object(struct sites *sites, const char *path);
const char *sites_object_name(const struct sites *sites, uint32_t object);
uint32_t sites_add(struct sites *sites, struct site site);

#endif
