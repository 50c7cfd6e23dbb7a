#include "events/catalogue.h"

#include <stdio.h>
#include <string.h>

#include "events/names.h"
#include "events/sysfs.h"
#include "events/vendor.h"

struct sysfs_walk {
	catalogue_visitor *visit;
	void *context;
	const char *pmu;
};

static int visit_listed_event(const char *file, void *context)
{
	const struct sysfs_walk *walk = context;
	char name[EVENT_NAME_MAX + 1], terms[EVENT_NAME_MAX + 1];
	struct catalogue_entry entry = { CATALOGUE_SYSFS, name, "", terms };

	if (strchr(file, '.') ||
	    sysfs_text(terms, sizeof(terms), PMUS_DIRECTORY "/%s/events/%s", walk->pmu, file) <= 0)
		return 0;
	if (snprintf(name, sizeof(name), "%s/%s/", walk->pmu, file) <= EVENT_NAME_MAX)
		walk->visit(&entry, walk->context);
	return 0;
}

static int visit_pmu(const char *pmu, void *context)
{
	struct sysfs_walk *walk = context;
	char folder[512];

	walk->pmu = pmu;
	snprintf(folder, sizeof(folder), PMUS_DIRECTORY "/%s/events", pmu);
	sysfs_visit(folder, visit_listed_event, walk);
	return 0;
}

void catalogue_visit(unsigned sections, catalogue_visitor *visit, void *context)
{
	struct sysfs_walk walk = { visit, context, NULL };

	for (const struct named_event *named = named_events; named->name; named++) {
		struct catalogue_entry entry = { named->section, named->name, named->alias,
						 named->description };

		if (sections & named->section)
			visit(&entry, context);
	}
	if (sections & CATALOGUE_SYSFS)
		sysfs_visit(PMUS_DIRECTORY, visit_pmu, &walk);
	if (sections & CATALOGUE_VENDOR)
		vendor_visit(visit, context);
}

const char *catalogue_section_name(enum catalogue_section section)
{
	switch (section) {
	case CATALOGUE_SOFTWARE:
		return "software";
	case CATALOGUE_CACHE:
		return "cache";
	case CATALOGUE_PRESET:
		return "papi";
	case CATALOGUE_SYSFS:
		return "pmu";
	case CATALOGUE_VENDOR:
		return "vendor";
	case CATALOGUE_HEAP:
		return "heap";
	case CATALOGUE_MODEL:
		return "model";
	case CATALOGUE_FLOW:
		return "flow";
	default:
		return "hardware";
	}
}
