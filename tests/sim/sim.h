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
	SIM_SLOTS = 12288,
	SIM_RETIRING = 3072,
	SIM_FRONTEND_STALLS = 160,
	SIM_IMC_0 = 48, /* any event of each memory controller */
	SIM_IMC_1 = 80,
};

/*
 * Start afresh as root on CPU 0, with no watchdog. The machines, with general + fixed counters:
 *	haswell-erratum	4 + 3, on a kernel that works around the HT erratum
 *	haswell		4 + 3, on one that does not
 *	haswell-no-ht	8 + 3
 *	kaby-lake	4 + 3
 *	alder-lake	8 + 4 and 6 + 3
 *	lunar-lake	the same, under a later model's name
 *	no-e-cores	8 + 4: an Alder Lake that has big cores only
 *	zen		6
 *	zen-4		6, with the table of generic events that Linux 6.1 has
 *	virtual		a guest's Kaby Lake: no offcore registers, and rdpmc is slow
 *	dead-virtual	the same, but it counts next to nothing
 *	no-pmu
 */
void sim_boot(const char *machine);

enum sim_kernel_quirk {
	SIM_EXIT_LOSES_TIME = 1 << 0, /* Linux 5.13 to 6.14 */
	SIM_TWO_CONTEXTS = 1 << 1,    /* before 6.2, unless a vendor has backported the change */
};

/* Become this @release of Linux. The default is a recent one, with no @quirks. */
void sim_set_kernel(const char *release, unsigned quirks);
/* Add the PMUs power, uncore_imc_0, uncore_imc_1 and uncore_imc_free_running_0. */
void sim_add_devices(void);
/* The host of a guest lets only these raw events count. The list ends with 0. */
void sim_host_allows(const uint64_t *events);
/* The @raw event counts this @percent of the truth. */
void sim_miscount(uint64_t raw, unsigned percent);
/* As after writing 0 to the PMU's rdpmc file. */
void sim_forbid_user_reads(void);
/* Zen runs ahead of locked instructions, as it does unless bit 54 of MSR 0xc0011020 is set. */
void sim_speculate_on_locks(void);

/* The thread runs in user mode, runs in kernel mode, or sleeps. */
void sim_run(uint64_t ns);
void sim_run_in_kernel(uint64_t ns);
void sim_sleep(uint64_t ns);
void sim_migrate(int cpu);
/* Move to @cpu just before the next rdpmc. */
void sim_migrate_at_rdpmc(int cpu);
/* A new thread or process runs in user mode on @cpu, and ends. */
void sim_child(int cpu, uint64_t ns);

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
	int faults; /* rdpmc of a counter that the core lacks, which kills a program */
};
extern struct sim_statistics sim_statistics;

#endif
