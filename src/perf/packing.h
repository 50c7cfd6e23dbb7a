/* Splitting hardware events into few groups that each run in full. */
#ifndef PERF_PACKING_H
#define PERF_PACKING_H

#include "perf/group.h"

#define OFFCORE_REGISTERS 2

/* Add @event to @group if a trial shows that they fit in @max_counters (0: any number). */
bool packing_add(struct group *group, const struct event *event, unsigned max_counters,
		 int members[EVENT_MAX_TERMS]);

/*
 * Fill the empty @groups with the events of @list that are @wanted, one at least, and store their
 * @positions. Events in braces, and those of a ratio, stay together where they fit. If the groups
 * are to be enabled @together, each leaves room for the pinned events, which never take turns.
 * Return: 0 or -ENOMEM.
 */
int packing_split(const struct event_list *list, const bool *wanted, unsigned max_counters,
		  bool together, struct group_list *groups, struct group_position *positions);

/* Whether @event needs one of the two offcore registers of an Intel core. */
bool packing_needs_offcore(const struct event *event);

#endif
