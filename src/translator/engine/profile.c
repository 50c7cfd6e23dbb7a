#include "translator/engine/profile.h"

#include "translator/engine/counters.h"
#include "translator/engine/text.h"

static const char *name_of(const struct profile *profile, uint32_t object)
{
	return (const char *)&profile->names[object + 1];
}

uint32_t profile_object(struct profile *profile, const char *path)
{
	size_t words = 2 + text_length(path) / sizeof(uint32_t);
	uint32_t fresh = 0;

	for (;;) {
		uint32_t newest = LOAD(profile->newest_name);

		for (uint32_t object = newest; object; object = profile->names[object])
			if (text_equal(name_of(profile, object), path))
				return object;
		if (!fresh) {
			fresh = 1 + FETCH_ADD(profile->names_size, words);
			if (fresh + words > ARRAY_SIZE(profile->names))
				return 0;
			text_append((char *)name_of(profile, fresh), path);
		}
		profile->names[fresh] = newest;
		if (SWAP_IF(profile->newest_name, newest, fresh))
			return fresh;
	}
}

uint32_t profile_site(struct profile *profile, struct site site)
{
	size_t hash = site.offset / 16 + site.object * 40503;
	uint32_t *bucket = &profile->buckets[hash % ARRAY_SIZE(profile->buckets)];

	for (uint32_t i = LOAD(*bucket); i; i = profile->sites[i].next) {
		const struct site *known = &profile->sites[i];

		if (known->offset == site.offset && known->lengths == site.lengths &&
		    known->object == site.object && known->ending == site.ending)
			return i;
	}
	uint32_t fresh = LOAD(profile->overflowed) ? 0 : 1 + FETCH_ADD(profile->site_count, 1);

	if (!site.object || !fresh || fresh >= PROFILE_SITES) {
		STORE(profile->overflowed, true);
		return 0;
	}
	/* Two processes may add the same site, which is harmless. */
	do {
		site.next = LOAD(*bucket);
		profile->sites[fresh] = site;
	} while (!SWAP_IF(*bucket, site.next, fresh));
	return fresh;
}

uint32_t profile_shortened(struct profile *profile, uint32_t site, unsigned count)
{
	struct site shorter = profile->sites[site];

	shorter.lengths &= (1ULL << 4 * count) - 1;
	shorter.ending = ENDS_PLAINLY;
	return profile_site(profile, shorter);
}

size_t profile_size(const struct profile *profile)
{
	return smaller(LOAD(profile->site_count) + 1, PROFILE_SITES);
}

void profile_total(const struct profile *profile, const uint64_t *counts, size_t size,
		   uint64_t *total)
{
	for (int event = TRANSLATOR_INSTRUCTIONS; event <= TRANSLATOR_CALLS; event++)
		total[event] = 0;
	for (size_t i = 1; i < size; i++) {
		for (uint64_t lengths = profile->sites[i].lengths; lengths; lengths >>= 4)
			total[TRANSLATOR_INSTRUCTIONS] += counts[i];
		counts_add_branches(total, ONE_BRANCH(profile->sites[i].ending), counts[i]);
	}
}

void profile_visit(const struct profile *profile, const uint64_t *counts, size_t size,
		   uint64_t instructions, translator_site_visitor *visit, void *context)
{
	for (size_t i = 1; i < size; i++) {
		const struct site *site = &profile->sites[i];
		uint64_t offset = site->offset;

		for (uint64_t lengths = site->lengths; counts[i] && lengths; lengths >>= 4) {
			/* A thread that was killed between a block's two additions is one over. */
			struct translator_site row = { name_of(profile, site->object), offset,
						       smaller(counts[i], instructions) };

			visit(&row, context);
			instructions -= row.count;
			offset += lengths & 15;
		}
	}
	if (instructions)
		visit(&(struct translator_site){ "[unattributed]", 0, instructions }, context);
}
