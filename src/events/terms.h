/* Events that sysfs defines: pmu/term=value,.../ and the names in a core PMU's events folder. */
#ifndef EVENTS_TERMS_H
#define EVENTS_TERMS_H

#include "events/events.h"

/* Parse "r1a8" or "r0x1a8". */
bool terms_parse_raw(const char *text, uint64_t *config);

/* Encode @pmu/@terms/. Return: 0, -ENOMEM, or -EINVAL with @error filled in. */
int terms_encode(struct event *event, const char *pmu, const char *terms,
		 struct steady_error *error);
/* Encode a name that a core PMU lists. Return: as above, or -ENOENT if none lists it. */
int terms_encode_listed(struct event *event, const char *name, struct steady_error *error);

#endif
