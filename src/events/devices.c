#include "events/devices.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "events/encode.h"
#include "events/sysfs.h"

#define UNCORE "uncore_"

struct device_search {
	const char *name;
	struct pmu *first;
	struct event *event;
};

static bool stands_for(const char *name, const char *pmu)
{
	size_t length = strlen(name);

	if (strncasecmp(pmu, name, length) != 0)
		return strncmp(pmu, UNCORE, strlen(UNCORE)) == 0 &&
		       stands_for(name, pmu + strlen(UNCORE));
	pmu += length;
	return !*pmu || (*pmu == '_' && pmu[1] && !pmu[1 + strspn(pmu + 1, "0123456789")]);
}

static int take_first(const char *pmu, void *context)
{
	const struct device_search *search = context;

	return stands_for(search->name, pmu) && pmus_find(pmu, search->first);
}

bool devices_find(const char *name, struct pmu *pmu)
{
	struct device_search search = { .name = name, .first = pmu };

	return pmus_find(name, pmu) || sysfs_visit(PMUS_DIRECTORY, take_first, &search) > 0;
}

/* A PMU with no cpumask, such as msr, counts for a task as a core's does. */
static int add_device(struct event *event, const struct pmu *pmu)
{
	struct device *devices;
	char cpus[4096];

	if (sysfs_text(cpus, sizeof(cpus), PMUS_DIRECTORY "/%s/cpumask", pmu->name) <= 0)
		return 0;
	devices = reallocarray(event->devices, event->device_count + 1, sizeof(*devices));
	if (!devices)
		return -ENOMEM;
	event->devices = devices;
	devices[event->device_count].type = pmu->type;
	cpus_parse(cpus, &devices[event->device_count++].cpus, NULL);
	return 0;
}

static int add_if_meant(const char *name, void *context)
{
	const struct device_search *search = context;
	struct pmu pmu;

	return stands_for(search->name, name) && pmus_find(name, &pmu)
		       ? add_device(search->event, &pmu)
		       : 0;
}

int devices_encode(struct event *event, const char *name, const struct pmu *pmu,
		   struct event_code code)
{
	const struct named_event *named = names_find_generic(code.type, code.config);
	struct device_search search = { .name = name, .event = event };

	if (named)
		return encode_named(event, named, EVERY_CORE_PMU);
	event->kind = EVENT_DEVICE;
	event->terms[event->term_count++].codes[0] = code;
	if (strcasecmp(name, pmu->name) == 0)
		return add_device(event, pmu);
	return sysfs_visit(PMUS_DIRECTORY, add_if_meant, &search) == -ENOMEM ? -ENOMEM : 0;
}
