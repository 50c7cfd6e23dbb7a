/* What an event counts on this machine, in words. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "events/names.h"
#include "events/terms.h"
#include "events/vendor.h"

/* Where the kernel's choice of event is not what the name suggests, or differs by vendor. */
static const struct {
	const char *id;
	enum pmu_vendor vendor;
	const char *meaning;
} local_meanings[] = {
	{ "cache-references", PMU_INTEL, "last-level cache references, prefetches included" },
	{ "cache-misses", PMU_INTEL, "last-level cache misses, prefetches included" },
	{ "cache-references", PMU_AMD, "level 2 cache requests" },
	{ "cache-misses", PMU_AMD, "level 2 cache misses" },
	{ "cache-references", PMU_ARM, "level 1 data cache accesses" },
	{ "cache-misses", PMU_ARM, "level 1 data cache refills" },
	{ "L1-dcache-loads", PMU_INTEL, "loads completed" },
	{ "L1-dcache-stores", PMU_INTEL, "stores completed" },
	{ "L1-dcache-load-misses", PMU_INTEL, "lines brought into the level 1 data cache" },
	{ "L1-dcache-loads", PMU_AMD, "level 1 data cache accesses, stores included" },
	{ "L1-dcache-load-misses", PMU_AMD, "level 2 requests from the level 1 data cache" },
	{ "L1-dcache-loads", PMU_ARM, "level 1 data cache accesses, stores included" },
	{ "L1-dcache-load-misses", PMU_ARM, "level 1 data cache refills, for stores too" },
	{ "LLC-loads", PMU_INTEL, "demand reads that left the core; takes an offcore register" },
	{ "LLC-load-misses", PMU_INTEL,
	  "demand reads that missed the last-level cache; takes an offcore register" },
	{ "LLC-stores", PMU_INTEL,
	  "reads for ownership that left the core; takes an offcore register" },
	{ "LLC-store-misses", PMU_INTEL,
	  "reads for ownership that missed the last-level cache; takes an offcore register" },
	{ "dTLB-loads", PMU_INTEL, "loads completed" },
	{ "dTLB-stores", PMU_INTEL, "stores completed" },
	{ "dTLB-load-misses", PMU_INTEL, "page walks for loads" },
	{ "dTLB-store-misses", PMU_INTEL, "page walks for stores" },
	{ "dTLB-loads", PMU_AMD, "level 1 data TLB misses" },
	{ "dTLB-load-misses", PMU_AMD, "level 2 data TLB misses" },
	{ "dTLB-load-misses", PMU_ARM, "level 1 data TLB refills, for stores too" },
	{ "iTLB-loads", PMU_INTEL, "level 1 instruction TLB misses that hit the shared TLB" },
	{ "iTLB-loads", PMU_AMD, "level 1 instruction TLB misses that hit level 2" },
	{ "iTLB-load-misses", PMU_INTEL, "page walks for instruction fetches" },
	{ "branch-misses", PMU_ARM, "mispredicted branches, speculative ones included" },
};

static const char *named_meaning(const struct event *event)
{
	if (event->kind == EVENT_HARDWARE && pmus_core()->count)
		for (size_t i = 0; i < sizeof(local_meanings) / sizeof(*local_meanings); i++)
			if (local_meanings[i].vendor == pmus_core()->pmus[0].vendor &&
			    strcmp(local_meanings[i].id, event->id) == 0)
				return local_meanings[i].meaning;
	return names_find(event->id)->description;
}

static bool is_vendor_name(const char *spelling)
{
	char name[EVENT_NAME_MAX + 1];
	uint64_t config;

	snprintf(name, sizeof(name), "%.*s", (int)strcspn(spelling, ": "), spelling);
	return !strchr(name, '/') && !terms_parse_raw(name, &config);
}

char *event_meaning(const struct event *event, char *text, size_t size)
{
	text[0] = '\0';
	if (event->id)
		snprintf(text, size, "%s", named_meaning(event));
	else if (event->term_count && is_vendor_name(event->name))
		vendor_describe(event->name, text, size);
	for (int i = 0; i < PMUS_MAX_CORE && event->term_count && !text[0]; i++)
		if (event->terms[0].codes[i].valid)
			snprintf(text, size, "raw event 0x%" PRIx64,
				 event->terms[0].codes[i].config);
	return text;
}
