#include "events/pmus.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/lock.h"
#include "events/sysfs.h"

#define PATH_SIZE 256
#define ZEN_FAMILY 0x17
#define HYGON_FAMILY 0x18

static struct core_pmus core;
static atomic_bool core_known;

static enum pmu_vendor vendor_of(const char *name)
{
	char bits[64];

	if (strncmp(name, "armv8", 5) == 0 || strncmp(name, "armv9", 5) == 0)
		return PMU_ARM;
	/* The layout of the event select tells the x86 vendors apart, without /proc/cpuinfo. */
	sysfs_text(bits, sizeof(bits), PMUS_DIRECTORY "/%s/format/event", name);
	if (strcmp(bits, "config:0-7,32-35") == 0)
		return PMU_AMD;
	return strncmp(name, "cpu", 3) == 0 && strcmp(bits, "config:0-7") == 0 ? PMU_INTEL
									       : PMU_OTHER;
}

/* The models are those to which Linux gives X86_FEATURE_ZEN1. */
static int zen_generation(void)
{
	const char *family_text, *model_text;
	long family, model;
	char text[256];

	sysfs_text(text, sizeof(text), "/proc/cpuinfo");
	family_text = host_field(text, "cpu family");
	model_text = host_field(text, "model");
	family = family_text ? strtol(family_text, NULL, 10) : 0;
	model = model_text ? strtol(model_text, NULL, 10) : 0;
	if (family == ZEN_FAMILY)
		return model < 0x30 || model / 0x10 == 5 ? 1 : 2;
	return family < ZEN_FAMILY ? 0 : family == HYGON_FAMILY ? 1 : 2;
}

static bool describe(const char *name, struct pmu *pmu)
{
	char type[16];

	if (sysfs_text(type, sizeof(type), PMUS_DIRECTORY "/%s/type", name) <= 0)
		return false;
	*pmu = (struct pmu){ .type = strtoul(type, NULL, 10) };
	return snprintf(pmu->name, sizeof(pmu->name), "%s", name) < PMU_NAME_SIZE;
}

/* Servers have hundreds of PMUs, so those that plainly belong to no core are not opened. */
static bool may_be_core(const char *name)
{
	static const char *const others[] = { "uncore_", "software", "tracepoint", "breakpoint",
					      "kprobe",	 "uprobe",   "msr",	   "power",
					      "cstate_", "intel_",   "amd_",	   "ibs_" };

	for (size_t i = 0; i < sizeof(others) / sizeof(*others); i++)
		if (strncmp(name, others[i], strlen(others[i])) == 0)
			return false;
	return true;
}

static int add_if_core(const char *name, void *context)
{
	struct pmu *pmu = &core.pmus[core.count];
	char cpus[4096];
	bool has_cpus;

	if (!may_be_core(name))
		return 0;
	has_cpus = sysfs_text(cpus, sizeof(cpus), PMUS_DIRECTORY "/%s/cpus", name) >= 0;
	/* Linux registers cpu_atom even with no small cores, and then refuses its events. */
	if ((has_cpus ? !*cpus : strcmp(name, "cpu") != 0) || !describe(name, pmu))
		return 0;
	pmu->has_cpus = has_cpus && cpus_parse(cpus, &pmu->cpus, NULL) == 0;
	pmu->vendor = vendor_of(name);
	pmu->zen = pmu->vendor == PMU_AMD ? zen_generation() : 0;
	if (pmu->vendor == PMU_INTEL)
		sysfs_text(pmu->model, sizeof(pmu->model), PMUS_DIRECTORY "/%s/caps/pmu_name",
			   name);
	return ++core.count == PMUS_MAX_CORE;
}

static int by_lowest_cpu(const void *a, const void *b)
{
	return cpus_next(&((const struct pmu *)a)->cpus, -1) -
	       cpus_next(&((const struct pmu *)b)->cpus, -1);
}

/* Return: whether the answer is complete. */
static bool read_core(void)
{
	unsigned shortages = sysfs_shortages();

	core.count = 0;
	/* With no sysfs to ask, assume the usual PMU: if it is absent, the kernel will say so. */
	if (sysfs_visit(PMUS_DIRECTORY, add_if_core, NULL) < 0)
		core.pmus[core.count++] = (struct pmu){ .name = "cpu", .type = PERF_TYPE_RAW };
	qsort(core.pmus, core.count, sizeof(*core.pmus), by_lowest_cpu);
	return sysfs_shortages() == shortages;
}

const struct core_pmus *pmus_core(void)
{
	static const struct core_pmus none;

	if (!core_known) {
		library_lock();
		core_known = core_known || read_core();
		library_unlock();
	}
	return core_known ? &core : &none;
}

void pmus_forget(void)
{
	core_known = false;
}

int pmus_core_index(uint32_t type)
{
	for (int i = 0; i < pmus_core()->count; i++)
		if (core.pmus[i].type == type)
			return i;
	return -1;
}

struct name_search {
	const char *wanted;
	char found[PATH_SIZE];
};

static int match_name(const char *name, void *context)
{
	struct name_search *search = context;

	if (strcasecmp(name, search->wanted) != 0)
		return 0;
	snprintf(search->found, sizeof(search->found), "%s", name);
	return 1;
}

bool pmus_find(const char *name, struct pmu *pmu)
{
	struct name_search search = { .wanted = name };

	return sysfs_visit(PMUS_DIRECTORY, match_name, &search) > 0 && describe(search.found, pmu);
}

static int match_type(const char *name, void *context)
{
	struct pmu *wanted = context, pmu;

	if (!describe(name, &pmu) || pmu.type != wanted->type)
		return 0;
	*wanted = pmu;
	return 1;
}

bool pmus_find_type(uint32_t type, struct pmu *pmu)
{
	pmu->type = type;
	return sysfs_visit(PMUS_DIRECTORY, match_type, pmu) > 0;
}

bool pmu_read(const struct pmu *pmu, const char *folder, const char *name, char *text, size_t size)
{
	struct name_search search = { .wanted = name };
	char path[PATH_SIZE];

	/* Files such as NAME.scale describe an event, and are not events. */
	if (strpbrk(name, "./"))
		return false;
	snprintf(path, sizeof(path), PMUS_DIRECTORY "/%s/%s", pmu->name, folder);
	if (sysfs_text(text, size, "%s/%s", path, name) > 0)
		return true;
	return sysfs_visit(path, match_name, &search) > 0 &&
	       sysfs_text(text, size, "%s/%s", path, search.found) > 0;
}

struct code_search {
	const char *folder;
	uint64_t code;
};

static int match_code(const char *name, void *context)
{
	const struct code_search *search = context;
	char text[64];

	sysfs_text(text, sizeof(text), "%s/%s", search->folder, name);
	return strncmp(text, "event=", 6) == 0 && strtoull(text + 6, NULL, 0) == search->code;
}

/* The architecture's common events that Linux lists in sysfs if, and only if, the core has them. */
static bool is_listed_if_present(uint64_t code)
{
	static const uint16_t ranges[][2] = {
		{ 0x01, 0x1d },	    { 0x1f, 0x3f },	{ 0x4000, 0x4006 },
		{ 0x4009, 0x400b }, { 0x4020, 0x4022 }, { 0x4024, 0x4026 },
	};

	for (size_t i = 0; i < sizeof(ranges) / sizeof(*ranges); i++)
		if (code >= ranges[i][0] && code <= ranges[i][1])
			return true;
	return false;
}

bool pmu_has_no_cpus(const char *name)
{
	char text[8];

	return sysfs_text(text, sizeof(text), PMUS_DIRECTORY "/%s/cpus", name) == 0;
}

bool pmu_is_cut_down(const struct pmu *pmu)
{
	char text[64];

	/* The architecture requires this event of every core that has a cache. */
	return pmu->vendor == PMU_ARM &&
	       sysfs_text(text, sizeof(text), PMUS_DIRECTORY "/%s/events/l1d_cache", pmu->name) < 0;
}

bool pmu_lacks(const struct pmu *pmu, uint64_t config)
{
	char folder[PATH_SIZE];
	struct code_search search = { folder, config & 0xffff };

	if (pmu->vendor != PMU_ARM || (!is_listed_if_present(search.code) && !pmu_is_cut_down(pmu)))
		return false;
	snprintf(folder, sizeof(folder), PMUS_DIRECTORY "/%s/events", pmu->name);
	return sysfs_visit(folder, match_code, &search) == 0;
}
