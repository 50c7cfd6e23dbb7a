/* A profile's costs as the translator gave them, by address. Naming them is left until needed. */
#ifndef TOOLS_PROFILE_RECORDING_H
#define TOOLS_PROFILE_RECORDING_H

#include <steadycount.h>

#include "base/array.h"

#define NO_OBJECT UINT32_MAX /* for a call whose site is unknown */

#define STEP_BITS 4

struct recorded_object {
	char *path;
	bool has_leaves; /* its cost is known by instruction, and not just by function */
};

/* As struct steady_stack_node. Node 0 is a root, and flat sites are its leaves. */
struct recorded_node {
	uint32_t parent;
	enum steady_node_kind kind;
	uint32_t from_object, to_object;
	uint64_t from, to; /* a root has its spans at these indices of @open_spans instead */
	union {
		uint64_t calls;
		/*
		 * A leaf also stands for the next instructions that have the same counts. These
		 * are the distances between them, the first in the lowest bits.
		 */
		uint64_t steps;
	};
};

/* Starts zeroed. */
struct recording {
	ARRAY(struct recorded_object) objects;
	ARRAY(struct recorded_node) nodes;
	/* Each node's count of each event, packed because most are small. */
	ARRAY(uint8_t) counts;
	ARRAY(char *) spans;
	ARRAY(size_t) open_spans;
	size_t latest_counts;	/* where those of the last node start */
	uint64_t latest_offset; /* of the last instruction of the last leaf */
	size_t latest_object;	/* addresses come in runs from one object */
};

/* Store the counts of one node, which start at @packed. Return: where those of the next do. */
const uint8_t *recording_unpack(const uint8_t *packed, uint64_t *counts, size_t event_count);

/* Each returns 0 or a negative errno value: -ENODATA if @set has no such profile. */
int recording_add_site(struct recording *recording, const char *object, uint64_t offset,
		       uint64_t count);
/* These two add what they copy to @totals. */
int recording_copy_sites(struct recording *recording, struct steady_set *set, uint64_t *totals);
/* Keep the @event_count events of @set whose indices are in @events. */
int recording_copy_stacks(struct recording *recording, struct steady_set *set, const size_t *events,
			  size_t event_count, uint64_t *totals);
int recording_copy_objects(struct recording *recording, const struct recording *source);
void recording_release(struct recording *recording);

#endif
