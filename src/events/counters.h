/* Things that a core PMU can count, and their codes on each kind of core. */
#ifndef EVENTS_COUNTERS_H
#define EVENTS_COUNTERS_H

#include "events/events.h"

#define INTEL_SLOTS 0x0400
#define ARM_LAST_COMMON_CODE 0xbf /* those above it are for each maker to define */

/* x86 cores that share raw codes, each named for its first member. */
enum x86_family {
	X86_SANDY_BRIDGE,
	X86_HASWELL,  /* to Comet Lake */
	X86_ICE_LAKE, /* to the big cores of Meteor Lake */
	X86_LION_COVE,
	X86_GOLDMONT, /* and later small cores */
	X86_ZEN,
	/* These two need a code only where it differs from that of the older cores above. */
	X86_SKYLAKE, /* to Comet Lake */
	X86_ZEN_2,   /* and later */
	X86_FAMILIES
};

/* In place of a code: the core has no such event, whatever the kernel maps the generic one to. */
#define X86_ABSENT 0xffff

/* A raw code is preferred where there is one, and the kernel's generic event is the fallback. */
struct pmu_counter {
	const char *id; /* the event that it is, if that has a flow or a known answer */
	unsigned scale; /* see struct event_code */
	uint16_t x86[X86_FAMILIES];
	const char *arm; /* its name in sysfs, which lists it only if the core has it */
	bool generic;
	uint32_t type;
	uint64_t config;
};

/* Return: the code of @counter on core PMU @index, which is not valid if it has none. */
struct event_code counter_encode(const struct pmu_counter *counter, int index);
/* Whether the raw @config means the same on every kind of core that this machine has. */
bool counter_is_common(uint64_t config);
/* Whether @code is one of Intel's top-down metrics, which count only in a group led by slots. */
bool counter_needs_slots(const struct event_code *code, int index);
/* Whether @code is one of Intel's events that do nothing unless they are sampled. */
bool counter_is_for_sampling(const struct event_code *code, int index);
/* Return: the code for a raw @config on core PMU @index. */
struct event_code counter_raw(uint64_t config, int index);

#endif
