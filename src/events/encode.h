/* Filling in an event: the steps that every form of name shares. */
#ifndef EVENTS_ENCODE_H
#define EVENTS_ENCODE_H

#include "events/names.h"

#define EVERY_CORE_PMU (-1)

/* Each function that returns int gives 0 or -ENOMEM. */

/* Leave @event with no terms, for the @cause "no-pmu" or "unsupported-event". */
int encode_refuse(struct event *event, const char *cause, const char *remedy, const char *format,
		  ...) __attribute__((format(printf, 4, 5)));
int encode_no_pmu(struct event *event);
int encode_no_cpus(struct event *event, const struct pmu *pmu);

/* @only is the index of a core PMU, or EVERY_CORE_PMU. */
int encode_named(struct event *event, const struct named_event *named, int only);
/* Finish a hardware event whose codes are in place: drop those that a PMU lacks, and say so. */
int encode_finish(struct event *event, int only);
/* The same for a raw code or terms, given with no kind of core, that each kind may read its way. */
int encode_finish_raw(struct event *event);

#endif
