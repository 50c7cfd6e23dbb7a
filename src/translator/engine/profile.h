/*
 * The sites of a profile: each is a run of instructions, and has a counter in every thread. All the
 * processes of a run add to one table, and any of them may be killed, so it has no lock.
 */
#ifndef TRANSLATOR_ENGINE_PROFILE_H
#define TRANSLATOR_ENGINE_PROFILE_H

#include "translator/engine/sys.h"
#include "translator/translator.h"

#define PROFILE_SITES ((size_t)1 << 21)
#define PROFILE_COUNTERS_SIZE (PROFILE_SITES * sizeof(uint64_t))
#define PROFILE_GENERATED "[generated]"
#define PROFILE_VDSO "[vdso]"

struct site {
	uint64_t offset;
	uint64_t lengths; /* as in a block */
	uint32_t object : 30;
	uint32_t ending : 2; /* an enum block_ending */
	uint32_t next;	     /* in its bucket */
};

/* Starts zeroed. Site 0 and object 0 stand for whatever did not fit. */
struct profile {
	uint32_t site_count;
	bool overflowed;
	uint32_t names_size, newest_name;
	uint32_t names[MiB]; /* each is the index of the one before, then its text */
	uint32_t buckets[PROFILE_SITES / 4];
	struct site sites[PROFILE_SITES];
};

uint32_t profile_object(struct profile *profile, const char *path);
uint32_t profile_site(struct profile *profile, struct site site);
/* Return: the site of only the first @count instructions of @site. */
uint32_t profile_shortened(struct profile *profile, uint32_t site, unsigned count);
/* The number of counters that are in use. */
size_t profile_size(const struct profile *profile);
/* Store the instructions and branches that @counts stand for, leaving other events alone. */
void profile_total(const struct profile *profile, const uint64_t *counts, size_t size,
		   uint64_t *total);
/* Visit every instruction that ran, and then what remains of @instructions as unattributed. */
void profile_visit(const struct profile *profile, const uint64_t *counts, size_t size,
		   uint64_t instructions, translator_site_visitor *visit, void *context);

#endif
