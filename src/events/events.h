/* Event lists: from the names that people write to what each source must count. */
#ifndef EVENTS_EVENTS_H
#define EVENTS_EVENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <steadycount.h>

#include "base/translator_events.h"
#include "events/pmus.h"

#define EVENTS_MAX 1024	   /* in one list */
#define EVENT_NAME_MAX 255 /* bytes in one event's spelling */
#define EVENT_MAX_TERMS 4

enum event_kind {
	EVENT_HARDWARE,	 /* on the core PMUs, or in the translator if it has a flow */
	EVENT_SOFTWARE,	 /* terms[0].codes[0] is of PERF_TYPE_SOFTWARE */
	EVENT_WALL_TIME, /* no terms */
	EVENT_MODE_TIME, /* no terms: CPU time in user or in kernel mode, which perf cannot split */
	EVENT_DEVICE,	 /* terms[0].codes[0] is on another PMU, such as msr or an uncore one */
};

/* What the translator counts for an event: an enum translator_event, or else none. */
enum event_flow {
	EVENT_FLOW_NONE = -1
};

enum event_mode {
	EVENT_USER = 1 << 0,
	EVENT_KERNEL = 1 << 1,
	EVENT_HYPERVISOR = 1 << 2,
};

#define EVENT_BOTH_MODES (EVENT_USER | EVENT_KERNEL)

/* Modifiers other than modes, by perf's letters. Those for sampling are accepted and dropped. */
enum event_flag {
	EVENT_PINNED = 1 << 0,	   /* D */
	EVENT_EXCLUSIVE = 1 << 1,  /* e */
	EVENT_GUEST_ONLY = 1 << 2, /* G */
	EVENT_HOST_ONLY = 1 << 3,  /* H */
	EVENT_NOT_IDLE = 1 << 4,   /* I */
	EVENT_WEAK_GROUP = 1 << 5, /* W: its group may be split if it does not fit */
};

/* Fields of a perf_event_attr, ready to open on one PMU, whatever the kernel's version. */
struct event_code {
	bool valid; /* false: this PMU cannot count the term, or the user named another */
	uint32_t type;
	uint64_t config, config1, config2;
	unsigned scale; /* what each step of the counter is worth; 0 stands for 1 */
};

/* One counter. For a hardware event, codes[i] belongs to pmus_core()->pmus[i]. */
struct event_term {
	bool subtract;
	const char *id; /* the event that it is, if that has a known answer; else NULL */
	struct event_code codes[PMUS_MAX_CORE];
};

/* A PMU that counts for a whole package or device, and is opened on certain CPUs. */
struct device {
	uint32_t type;
	struct cpus cpus;
};

struct event {
	char *name;	/* as spelled, less outer spaces, plus its group's modifiers */
	const char *id; /* the name that its aliases share, such as "cycles"; NULL if it has none */
	const char *unit; /* "ns" or "" */
	enum event_kind kind;
	enum event_flow flow;		       /* none unless the modes are user alone */
	enum event_flow flow_plus, flow_minus; /* the rest of a sum; see event_from_flows() */
	int group;	/* events of one {group} are adjacent and share this; else -1 */
	unsigned modes; /* by default user for hardware events, and every mode for the others */
	unsigned flags;
	/* The value is the sum of the terms. With none, perf cannot count it: see @cause. */
	int term_count;
	struct event_term terms[EVENT_MAX_TERMS];
	/*
	 * The user named one kind of core, as in cpu_atom/instructions/, so time on the others is
	 * no loss. Without this, time on a PMU whose code is not valid escapes counting.
	 */
	bool one_core_type;
	struct device *devices; /* the PMUs whose counts are added, if they have a cpumask */
	int device_count;
	/* Why there are no terms ("no-pmu" or "unsupported-event"), or why a PMU lacks a code. */
	const char *cause;
	char *detail;
	const char *remedy;
};

struct event_list {
	int count;
	struct event *events;
};

/*
 * Parse a comma-separated list. A name that is known, but not to this machine, is no error: its
 * event has a cause. Sysfs is read only for hardware events, and libpfm4 only for vendors' names.
 * Return: 0, or a negative errno value with nothing to free. The cause is "unknown-event", with
 * near matches in the remedy, "bad-event-list", "fd-limit" or "no-memory".
 */
int event_list_parse(const char *text, struct event_list *list, struct steady_error *error);
void event_list_free(struct event_list *list);

/*
 * Find @name as spelled, else in any case or spacing, else as an alias with the same modes.
 * Allocates nothing. Return: an index, or -1.
 */
int event_list_find(const struct event_list *list, const char *name);

/* For an event that has a flow: a bit for each flow that it needs, and its value given @counts. */
unsigned event_flows(const struct event *event);
uint64_t event_from_flows(const struct event *event, const uint64_t *counts);
/* Whether a hardware event has its codes on every kind of core. */
bool event_is_on_every_core(const struct event *event);

/*
 * Say in a phrase what @event counts on this machine's PMU: cache-misses, for one, means a
 * different cache to each vendor. Return: @text, which is empty if nothing is known.
 */
char *event_meaning(const struct event *event, char *text, size_t size);

#endif
