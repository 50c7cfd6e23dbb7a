/* Things that a core PMU can count, and their codes on each kind of core. */
#ifndef EVENTS_COUNTERS_H
#define EVENTS_COUNTERS_H

#include "events/events.h"

/* x86 cores that share raw codes, each named for its first member. */
enum x86_family {
	X86_SANDY_BRIDGE,
	X86_HASWELL,  /* to Comet Lake */
	X86_ICE_LAKE, /* to the big cores of Meteor Lake */
	X86_LION_COVE,
	X86_GOLDMONT, /* and later small cores */
	X86_ZEN,
	X86_FAMILIES
};

/* A raw code is preferred where there is one, and the kernel's generic event is the fallback. */
struct counter {
	uint16_t x86[X86_FAMILIES];
	const char *arm; /* its name in sysfs, which lists it only if the core has it */
	bool generic;
	uint32_t type;
	uint64_t config;
};

/* Return: the code of @counter on core PMU @index, which is not valid if it has none. */
struct event_code counter_encode(const struct counter *counter, int index);
/* Return: the code for a raw @config on core PMU @index. */
struct event_code counter_raw(uint64_t config, int index);

#endif
