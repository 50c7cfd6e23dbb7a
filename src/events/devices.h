/* Events of the PMUs that belong to no core, such as msr, power and the uncore's. */
#ifndef EVENTS_DEVICES_H
#define EVENTS_DEVICES_H

#include "events/events.h"

/*
 * Find the PMU called @name or, as perf does, the first of those called @name_0, @name_1 and so on.
 * "uncore_" may be left out.
 */
bool devices_find(const char *name, struct pmu *pmu);
/* Encode @code for all the PMUs that @name stands for, such as @pmu. Return: 0 or -ENOMEM. */
int devices_encode(struct event *event, const char *name, const struct pmu *pmu,
		   struct event_code code);

#endif
