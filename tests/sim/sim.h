/*
 * A model of how Linux schedules events on x86 counters, in place of the host. It has one thread,
 * four CPUs and its own clock. Time passes only in these calls and in calls to the host.
 */
#ifndef SIM_SIM_H
#define SIM_SIM_H

#include <stdbool.h>
#include <stdint.h>

#define SIM_CPUS 4
#define SIM_TICK_NS 4000000 /* between rotations */
#define SIM_ATOM_TYPE 10    /* of Alder Lake's cpu_atom, on CPUs 2 and 3; cpu_core has 0 and 1 */

/* What a thread does in each 1024 ns. Any other event counts from 1 to 64. */
enum sim_rate {
	SIM_INSTRUCTIONS = 1024,
	SIM_CYCLES = 2048,
	SIM_REF_CYCLES = 1536,
	SIM_BRANCHES = 512,
	SIM_CONDITIONAL_BRANCHES = 384,
	SIM_LOADS = 256,
	SIM_STORES = 128,
	SIM_L1D_MISSES = 96,
	SIM_LLC_LOADS = 64,
	SIM_LLC_STORES = 32,
	SIM_LLC_LOAD_MISSES = 16,
	SIM_LLC_STORE_MISSES = 8,
};

/*
 * Start afresh as root on CPU 0, with no watchdog. The machines, with general + fixed counters:
 *	haswell-erratum	4 + 3, on a kernel that works around the HT erratum
 *	haswell		4 + 3, on one that does not
 *	haswell-no-ht	8 + 3
 *	kaby-lake	4 + 3
 *	alder-lake	8 + 4 and 6 + 3
 *	zen		6
 *	virtual		a guest's Kaby Lake: no offcore registers, and rdpmc is slow
 *	dead-virtual	the same, but it counts next to nothing
 *	no-pmu
 */
void sim_boot(const char *machine);

/* The thread runs in user mode, runs in kernel mode, or sleeps. */
void sim_run(uint64_t ns);
void sim_run_in_kernel(uint64_t ns);
void sim_sleep(uint64_t ns);
void sim_migrate(int cpu);

/* Turn on the NMI watchdog, which pins a cycles event on every CPU. */
void sim_start_watchdog(void);
/* Another user pins this many general counters on every CPU, in place of those pinned before. */
void sim_rival_pins(int counters);
/* The other thread of each core counts an event that corrupts its sibling's. */
void sim_sibling_counts_loads(void);
/* Become an ordinary user, with perf_event_paranoid at this level. */
void sim_drop_privilege(int paranoid);
/* Let @successes more opens through, and fail the later ones with @code, or none if it is 0. */
void sim_fail_opens(int successes, int code);
/* The work goes on for @ns between the next read of a counter and its return. */
void sim_delay_next_read(uint64_t ns);
/* Create or replace a file of sysfs or procfs. */
void sim_write_file(const char *text, const char *path_format, ...)
	__attribute__((format(printf, 2, 3)));

struct sim_statistics {
	int descriptors, pages;	  /* held now */
	int opens, reads, rdpmcs; /* since the boot */
};
extern struct sim_statistics sim_statistics;

#endif
