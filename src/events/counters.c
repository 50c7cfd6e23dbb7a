#include "events/counters.h"

#include <stdlib.h>
#include <string.h>

#include "events/sysfs.h"

/* By the kernel's name for the model, in caps/pmu_name. */
static const struct {
	const char *model;
	enum x86_family family;
} intel_models[] = {
	{ "sandybridge", X86_SANDY_BRIDGE },
	{ "ivybridge", X86_SANDY_BRIDGE },
	{ "haswell", X86_HASWELL },
	{ "broadwell", X86_HASWELL },
	{ "skylake", X86_SKYLAKE },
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

static bool is_small_core(const struct pmu *pmu)
{
	return strcmp(pmu->name, "cpu") != 0 && strcmp(pmu->name, "cpu_core") != 0;
}

/* Return: X86_FAMILIES for a model that is not known here. */
static enum x86_family family_of(const struct pmu *pmu)
{
	if (pmu->zen)
		return pmu->zen == 1 ? X86_ZEN : X86_ZEN_2;
	for (size_t i = 0; i < sizeof(intel_models) / sizeof(*intel_models); i++)
		if (strcasecmp(pmu->model, intel_models[i].model) == 0)
			return is_small_core(pmu) ? X86_GOLDMONT : intel_models[i].family;
	return X86_FAMILIES;
}

/* x86 accepts any raw code, so a model that is not known here gets none rather than a guess. */
static uint16_t x86_code(const struct pmu_counter *counter, const struct pmu *pmu)
{
	enum x86_family family = family_of(pmu);

	if (family == X86_FAMILIES)
		return 0;
	if (counter->x86[family] || family < X86_SKYLAKE)
		return counter->x86[family];
	return counter->x86[family == X86_SKYLAKE ? X86_HASWELL : X86_ZEN];
}

/* Before Linux 6.6, a raw code is the only way to name one kind of Arm core. */
static uint64_t arm_code(const struct pmu_counter *counter, const struct pmu *pmu)
{
	char text[64];

	if (!counter->arm)
		return 0;
	sysfs_text(text, sizeof(text), PMUS_DIRECTORY "/%s/events/%s", pmu->name, counter->arm);
	return strncmp(text, "event=", 6) == 0 ? strtoull(text + 6, NULL, 0) : 0;
}

struct event_code counter_raw(uint64_t config, int index)
{
	return (struct event_code){ .valid = true,
				    .type = pmus_core()->pmus[index].type,
				    .config = config };
}

/* A generic event goes to the PMU of type 4, unless the upper half of its config names another. */
static uint64_t generic_config(const struct pmu_counter *counter, const struct pmu *pmu)
{
	bool named =
		pmus_core()->count > 1 || (pmu->vendor == PMU_INTEL && pmu->type != PERF_TYPE_RAW);

	return counter->config | (named ? (uint64_t)pmu->type << 32 : 0);
}

struct event_code counter_encode(const struct pmu_counter *counter, int index)
{
	const struct pmu *pmu = &pmus_core()->pmus[index];
	uint64_t raw = pmu->vendor == PMU_ARM ? arm_code(counter, pmu) : x86_code(counter, pmu);
	struct event_code code = counter_raw(raw, index);

	code.scale = counter->scale;
	code.valid = raw != X86_ABSENT;
	if (raw)
		return code;
	/* The kernel takes these from a table for the model, without asking the PMU. */
	if (counter->type == PERF_TYPE_HW_CACHE && pmu_is_cut_down(pmu))
		return (struct event_code){ .valid = false };
	return (struct event_code){ .valid = counter->generic,
				    .type = counter->type,
				    .config = generic_config(counter, pmu) };
}

static bool is_among(uint64_t config, const uint16_t *codes)
{
	while (*codes && *codes != (config & 0xffff))
		codes++;
	return *codes;
}

bool counter_is_common(uint64_t config)
{
	/* Intel's architectural events, reference cycles, and all loads and stores. */
	static const uint16_t intel[] = { 0x003c, 0x00c0, 0x013c, 0x4f2e, 0x412e, 0x00c4,
					  0x00c5, 0x0300, 0x81d0, 0x82d0, 0 };
	const struct core_pmus *core = pmus_core();
	uint16_t arm = config;

	if (core->count < 2)
		return true;
	if (core->pmus[0].vendor == PMU_INTEL)
		return is_among(config, intel);
	return core->pmus[0].vendor == PMU_ARM &&
	       (arm <= ARM_LAST_COMMON_CODE || (arm >= 0x4000 && arm <= 0x40bf) ||
		(arm >= 0x8000 && arm <= 0xc0bf));
}

static bool is_intel_raw(const struct event_code *code, int index)
{
	const struct pmu *pmu = &pmus_core()->pmus[index];

	return code->valid && pmu->vendor == PMU_INTEL && code->type == pmu->type;
}

/* Their event select is 0, and their unit masks run from 0x80 to 0x87. */
bool counter_needs_slots(const struct event_code *code, int index)
{
	return (code->config & 0xf8ff) == 0x8000 && is_intel_raw(code, index);
}

bool counter_is_for_sampling(const struct event_code *code, int index)
{
	/* Load latency and store sampling, on big cores and then on small ones. */
	static const uint16_t codes[] = { 0x01cd, 0x02cd, 0x05d0, 0x06d0, 0 };
	/* On Nehalem, load latency has a code that only its threshold tells from later events'. */
	bool nehalem = (code->config & 0xffff) == 0x100b && code->config1;

	return is_intel_raw(code, index) && (is_among(code->config, codes) || nehalem);
}
