/* The names that mean the same on every machine: perf's, the translator's and PAPI's. */
#ifndef EVENTS_NAMES_H
#define EVENTS_NAMES_H

#include "events/catalogue.h"
#include "events/counters.h"

struct named_event {
	const char *name, *alias;
	enum catalogue_section section;
	const char *description;
	/* Its value is first + plus - minus. With no first, no PMU counts it. */
	const struct pmu_counter *first, *plus[EVENT_MAX_TERMS - 1], *minus;
	const struct pmu_counter *plus_on_intel; /* elsewhere, the first counter takes this in */
	const char *same_as; /* the name of the event that defines it, in place of counters */
};

/* Ends with a NULL name. It starts with the translator's events, by enum translator_event. */
extern const struct named_event named_events[];

/* Find @name in any case, following same_as. Return: NULL if there is none. */
const struct named_event *names_find(const char *name);
/* Find the event that is exactly this one of the kernel's generic events. */
const struct named_event *names_find_generic(uint32_t type, uint64_t config);
enum event_flow names_flow(const struct named_event *named);
enum event_kind names_kind(const struct named_event *named);

#endif
