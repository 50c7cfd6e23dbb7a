#include "events/counters.h"

#include <stdlib.h>
#include <string.h>

#include "events/sysfs.h"

#define ZEN_CPU_FAMILY 0x17

/* By the kernel's name for the model, in caps/pmu_name. */
static const struct {
	const char *model;
	enum x86_family family;
} intel_models[] = {
	{ "sandybridge", X86_SANDY_BRIDGE },
	{ "ivybridge", X86_SANDY_BRIDGE },
	{ "haswell", X86_HASWELL },
	{ "broadwell", X86_HASWELL },
	{ "skylake", X86_HASWELL },
	{ "icelake", X86_ICE_LAKE },
	{ "sapphire_rapids", X86_ICE_LAKE },
	{ "granite_rapids", X86_ICE_LAKE },
	{ "alderlake_hybrid", X86_ICE_LAKE },
	{ "meteorlake_hybrid", X86_ICE_LAKE },
	{ "lunarlake_hybrid", X86_LION_COVE },
	{ "arrowlake_h_hybrid", X86_LION_COVE },
	{ "goldmont", X86_GOLDMONT },
	{ "goldmont_plus", X86_GOLDMONT },
	{ "tremont", X86_GOLDMONT },
	{ "gracemont", X86_GOLDMONT },
	{ "crestmont", X86_GOLDMONT },
};

static bool is_zen(void)
{
	char text[256];
	const char *family;

	sysfs_text(text, sizeof(text), "/proc/cpuinfo");
	family = host_field(text, "cpu family");
	return family && strtol(family, NULL, 10) >= ZEN_CPU_FAMILY;
}

/* x86 accepts any raw code, so a model that is not known here gets none rather than a guess. */
static uint16_t x86_code(const struct counter *counter, const struct pmu *pmu)
{
	bool small_core = strcmp(pmu->name, "cpu") != 0 && strcmp(pmu->name, "cpu_core") != 0;

	if (pmu->vendor == PMU_AMD)
		return counter->x86[X86_ZEN] && is_zen() ? counter->x86[X86_ZEN] : 0;
	for (size_t i = 0; i < sizeof(intel_models) / sizeof(*intel_models); i++)
		if (strcasecmp(pmu->model, intel_models[i].model) == 0)
			return counter->x86[small_core ? X86_GOLDMONT : intel_models[i].family];
	return 0;
}

/* Before Linux 6.6, a raw code is the only way to name one kind of Arm core. */
static uint64_t arm_code(const struct counter *counter, const struct pmu *pmu)
{
	char text[64];

	if (!counter->arm)
		return 0;
	sysfs_text(text, sizeof(text), PMUS_DIRECTORY "/%s/events/%s", pmu->name, counter->arm);
	return strncmp(text, "event=", 6) == 0 ? strtoull(text + 6, NULL, 0) : 0;
}

struct event_code counter_raw(uint64_t config, int index)
{
	return (struct event_code){ true, pmus_core()->pmus[index].type, config, 0, 0 };
}

struct event_code counter_encode(const struct counter *counter, int index)
{
	const struct core_pmus *core = pmus_core();
	const struct pmu *pmu = &core->pmus[index];
	uint64_t raw = pmu->vendor == PMU_ARM ? arm_code(counter, pmu) : x86_code(counter, pmu);
	uint64_t which_pmu = core->count > 1 ? (uint64_t)pmu->type << 32 : 0;

	if (raw)
		return counter_raw(raw, index);
	/* The kernel takes these from a table for the model, without asking the PMU. */
	if (counter->type == PERF_TYPE_HW_CACHE && pmu_is_cut_down(pmu))
		return (struct event_code){ .valid = false };
	return (struct event_code){ counter->generic, counter->type, counter->config | which_pmu, 0,
				    0 };
}
