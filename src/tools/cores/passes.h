/* Which events a probe can count at once, and why the others cannot be counted. */
#ifndef TOOLS_CORES_PASSES_H
#define TOOLS_CORES_PASSES_H

#include "tools/cores/result.h"

struct event_pass {
	const char *list; /* for steady_open() */
	size_t count;
	int indexes[MAX_EVENTS]; /* among the events of the result */
};

struct passes {
	size_t count; /* at least 1; a pass may have no events */
	struct event_pass *items;
};

/* Options for a set on the PMU and the kernel alone. */
extern const struct steady_options native_options;

/*
 * Add @events to @result, and split them into passes, which @result owns. With @single, there is
 * one pass, and events that do not fit in it get a cause.
 */
int passes_plan(struct result *result, const char *events, bool single, struct passes *passes,
		struct steady_error *error);

#endif
