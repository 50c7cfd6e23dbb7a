#include "translator/engine/sites.h"

#include "translator/engine/text.h"

const char *sites_object_name(const struct sites *sites, uint32_t object)
{
	uint32_t start = LOAD(sites->objects[object]);

	return start ? &sites->text[start] : OBJECT_UNKNOWN;
}

/* Each process claims the first free entry, and so sees any other that has just added the name. */
uint32_t sites_object(struct sites *sites, const char *path)
{
	size_t size = text_length(path) + 1;
	uint32_t copy = 0;

	for (uint32_t object = 1; object < MOST_OBJECTS; object++) {
		if (!LOAD(sites->objects[object])) {
			if (!copy) {
				copy = 1 + FETCH_ADD(sites->text_size, size);
				if (copy + size > sizeof(sites->text))
					return 0;
				text_append(&sites->text[copy], path);
			}
			SWAP_IF(sites->objects[object], 0, copy);
		}
		if (text_equal(sites_object_name(sites, object), path))
			return object;
	}
	return 0;
}

static bool is_same_site(const struct site *a, const struct site *b)
{
	return a->location == b->location && a->lengths == b->lengths &&
	       a->previous == b->previous && a->loads == b->loads && a->stores == b->stores &&
	       a->ending == b->ending && a->makes_syscall == b->makes_syscall;
}

uint32_t sites_add(struct sites *sites, struct site site)
{
	size_t hash = site.location / 16 + (size_t)location_object(site.location) * 40503;
	uint32_t *bucket = &sites->buckets[hash % ARRAY_SIZE(sites->buckets)];

	for (uint32_t i = LOAD(*bucket); i; i = sites->all[i].next)
		if (is_same_site(&sites->all[i], &site))
			return i;
	if (LOAD(sites->count) >= MOST_SITES)
		return 0;
	uint32_t fresh = 1 + FETCH_ADD(sites->count, 1);

	if (fresh >= MOST_SITES)
		return 0;
	/* Two processes may add the same site, which is harmless. */
	do {
		site.next = LOAD(*bucket);
		sites->all[fresh] = site;
	} while (!SWAP_IF(*bucket, site.next, fresh));
	return fresh;
}
