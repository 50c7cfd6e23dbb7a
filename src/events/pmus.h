/* The machine's PMUs, as sysfs describes them. */
#ifndef EVENTS_PMUS_H
#define EVENTS_PMUS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/cpus.h"

#define PMUS_DIRECTORY "/sys/bus/event_source/devices"
#define PMUS_MAX_CORE 4 /* kinds of core in one machine */
#define PMU_NAME_SIZE 64

enum pmu_vendor {
	PMU_OTHER,
	PMU_INTEL,
	PMU_AMD,
	PMU_ARM, /* the architecture's PMUv3, whoever made the core */
};

struct pmu {
	char name[PMU_NAME_SIZE];
	uint32_t type;
	enum pmu_vendor vendor;
	char model[PMU_NAME_SIZE]; /* caps/pmu_name, such as "haswell"; may be empty */
	int zen;		   /* AMD: 1 for the first Zen, 2 for any later one; else 0 */
	bool has_cpus;		   /* false: it serves every CPU */
	struct cpus cpus;
};

/* The PMUs that count what a thread does: none, one, or one for each kind of core. */
struct core_pmus {
	int count;
	struct pmu pmus[PMUS_MAX_CORE]; /* in the order of their lowest CPUs */
};

/* Read once for each process; safe from any thread. Never NULL. */
const struct core_pmus *pmus_core(void);
/* For tests that change the host: read sysfs again at the next call. No set may be open. */
void pmus_forget(void);

/* Return: the index of the core PMU that has this @type, or -1. */
int pmus_core_index(uint32_t type);
/* Find any PMU, core or not, by its name in any case. */
bool pmus_find(const char *name, struct pmu *pmu);
bool pmus_find_type(uint32_t type, struct pmu *pmu);
/* Read the file @name, in any case, from the PMU's "events" or "format" @folder. */
bool pmu_read(const struct pmu *pmu, const char *folder, const char *name, char *text, size_t size);
/* Whether it is for a kind of core that is absent or offline. pmus_core() leaves those out. */
bool pmu_has_no_cpus(const char *name);
/* Whether it is an emulated or filtered Arm PMU, on which any event not in sysfs would read 0. */
bool pmu_is_cut_down(const struct pmu *pmu);
/* Whether the PMU says that it does not have the raw event @config. Only Arm's can say so. */
bool pmu_lacks(const struct pmu *pmu, uint64_t config);

#endif
