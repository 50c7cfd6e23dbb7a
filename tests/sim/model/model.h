/* What the parts of the simulator share. */
#ifndef SIM_MODEL_H
#define SIM_MODEL_H

#include <linux/perf_event.h>

#include "sim/sim.h"

#define FIXED 32 /* the number of the first fixed counter */
#define MAX_EVENTS 4096
#define MAX_ON_CPU 16
#define COUNTER_BITS 48

/* A raw event whose bits under @mask lie from @first to @last may use only these counters. */
struct constraint {
	uint64_t mask, first, last, counters;
};

struct generic_event {
	uint32_t type;
	uint64_t config, raw, filter;
};

struct core_model {
	const char *pmu, *name;
	uint32_t type;
	unsigned cpus; /* a bit for each */
	int general, fixed;
	bool amd;
	uint64_t offcore[2]; /* the raw events that take a filter */
	const struct constraint *constraints;
	const struct generic_event *generic;
};

struct device_model {
	const char *pmu, *cpumask;
	uint32_t type;
	unsigned rate;
};

struct machine {
	const char *name;
	int family, model;
	struct core_model cores[2];
	bool no_smt, erratum, guest, dead;
};

enum state {
	STATE_ERROR,
	STATE_OFF,
	STATE_INACTIVE,
	STATE_ACTIVE
};

struct sim_event {
	int fd; /* -1 for the watchdog and the rival */
	struct perf_event_attr attr;
	bool cpu_wide;
	int cpu;
	struct sim_event *leader;      /* itself, if it leads */
	const struct core_model *core; /* NULL for a software event */
	const struct device_model *device;
	const struct core_model *moved_to; /* a software leader that a hardware event has joined */
	uint64_t raw, filter;
	enum state state;
	bool left_off;	     /* at the last attempt, for want of a counter */
	int counter;	     /* where it last ran, or -1 */
	uint64_t place;	     /* in its list, which rotates */
	uint64_t count_1024; /* in 1024ths */
	uint64_t enabled, running;
	uint64_t idle_ns; /* enabled since it last ran */
	struct perf_event_mmap_page *page;
};

struct world {
	const struct machine *machine;
	struct sim_event *events[MAX_EVENTS]; /* in the order opened */
	int event_count;
	uint64_t now, thread_time, places;
	int cpu;
	unsigned affinity;
	bool asleep, in_child, in_known_loop, sibling_corrupts, speculates_on_locks, no_user_reads;
	unsigned kernel_quirks;
	const uint64_t *allowed;
	uint64_t miscounted;
	unsigned miscount_percent;
	int cpu_at_rdpmc; /* or -1 */
	int paranoid;	  /* -1 for root */
	int opens_left, open_failure;
	uint64_t read_delay_ns;
};
extern struct world world;

#define for_each_event(event)                                                          \
	for (struct sim_event **at_##event = world.events, *event; /* NOLINT */        \
	     at_##event < world.events + world.event_count && ((event) = *at_##event); \
	     at_##event++)

/* machines.c */
const struct machine *machine_find(const char *name);
/* Set the core, raw code and filter of a hardware event. Return: 0 or a negative errno value. */
int machine_decode(struct sim_event *event);
unsigned machine_rate(const struct sim_event *event);
bool machine_is_metric(const struct sim_event *event);

/* devices.c. Return: 0 or a negative errno value. */
int device_decode(struct sim_event *event);

/* files.c */
void files_create(void);

/* assign.c. Give each event a counter, or else change nothing. A validation ignores the erratum. */
bool assign_counters(struct sim_event **events, int count, bool validation);

/* schedule.c */
void schedule_all(void);
void schedule_take_off(struct sim_event *event);
/* Let time pass, with the thread in user mode or not. */
void schedule_advance(uint64_t ns, bool user);
void page_update(struct sim_event *event);

/* events.c */
int event_open(const struct perf_event_attr *attr, int pid, int cpu, struct sim_event *leader,
	       struct sim_event **opened);
void event_close(struct sim_event *event);

#endif
