/* The CPUs: their counters, their constraints and the kernel's tables of generic events. */
#include <errno.h>
#include <stddef.h>
#include <string.h>

#include "host/host.h"
#include "model.h"

/* clang-format off */
#define LOW_FOUR 0xf
#define CODE(code, counters) { 0xffff, code, code, counters }
#define SELECTS(first, last, counters) { 0xff, first, last, counters }

static const struct constraint haswell_constraints[] = {
	CODE(0x0148, 1 << 2), CODE(0x08a3, 1 << 2), CODE(0x0ca3, 1 << 2), CODE(0x01c0, 1 << 1),
	SELECTS(0xcd, 0xcd, 1 << 3), CODE(0x04a3, LOW_FOUR), SELECTS(0xd0, 0xd3, LOW_FOUR), { 0 }
};
static const struct constraint skylake_constraints[] = {
	CODE(0x01c0, 1 << 1), SELECTS(0xd0, 0xd2, LOW_FOUR), SELECTS(0xcd, 0xcd, LOW_FOUR),
	SELECTS(0xc6, 0xc6, LOW_FOUR), { 0 }
};
static const struct constraint golden_cove_constraints[] = {
	SELECTS(0x2e, 0x2e, 0xff), SELECTS(0x3c, 0x3c, 0xff), SELECTS(0x01, 0x8f, LOW_FOUR),
	CODE(0x01a3, LOW_FOUR), CODE(0x02a3, LOW_FOUR), CODE(0x08a3, LOW_FOUR),
	SELECTS(0xd0, 0xdf, LOW_FOUR), CODE(0x04a4, 1), CODE(0x08a4, 1), CODE(0x02cd, 1),
	SELECTS(0xce, 0xce, 1), { 0 }
};
static const struct constraint no_constraints[] = { { 0 } };

#define HW(name, raw) { PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name, raw, 0 }
#define CACHE(cache, op, miss, raw, filter) { PERF_TYPE_HW_CACHE, \
	PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##op << 8 | (miss) << 16, raw, filter }
#define ACCESS(cache, op, raw) CACHE(cache, op, 0, raw, 0)
#define MISS(cache, op, raw) CACHE(cache, op, 1, raw, 0)
#define LLC(raw, load, load_miss, store, store_miss) \
	CACHE(LL, READ, 0, raw, load), CACHE(LL, READ, 1, raw, load_miss), \
	CACHE(LL, WRITE, 0, raw, store), CACHE(LL, WRITE, 1, raw, store_miss)
#define INTEL(ref_cycles) \
	HW(CPU_CYCLES, 0x3c), HW(INSTRUCTIONS, 0xc0), HW(REF_CPU_CYCLES, ref_cycles), \
	HW(BUS_CYCLES, 0x013c), HW(BRANCH_INSTRUCTIONS, 0xc4), HW(BRANCH_MISSES, 0xc5), \
	HW(CACHE_REFERENCES, 0x4f2e), HW(CACHE_MISSES, 0x412e), \
	ACCESS(L1D, READ, 0x81d0), ACCESS(L1D, WRITE, 0x82d0), \
	ACCESS(DTLB, READ, 0x81d0), ACCESS(DTLB, WRITE, 0x82d0), \
	ACCESS(BPU, READ, 0xc4), MISS(BPU, READ, 0xc5)

static const struct generic_event haswell_events[] = {
	INTEL(0x0300), MISS(L1D, READ, 0x0151), MISS(L1I, READ, 0x0280), MISS(DTLB, READ, 0x0108),
	MISS(DTLB, WRITE, 0x0149), ACCESS(ITLB, READ, 0x6085), MISS(ITLB, READ, 0x0185),
	LLC(0x01b7, 0x10001, 0x3fb8400001, 0x10002, 0x3fb8400002), { 0 }
};
static const struct generic_event skylake_events[] = {
	INTEL(0x0300), MISS(L1D, READ, 0x0151), MISS(L1I, READ, 0x0283), MISS(DTLB, READ, 0x0e08),
	MISS(DTLB, WRITE, 0x0e49), ACCESS(ITLB, READ, 0x2085), MISS(ITLB, READ, 0x0e85),
	LLC(0x01b7, 0x3fc0010001, 0x3ffc020001, 0x3fc0010002, 0x3ffc020002), { 0 }
};
static const struct generic_event golden_cove_events[] = {
	INTEL(0x0300), MISS(L1D, READ, 0xe124), MISS(L1I, READ, 0xe424), MISS(DTLB, READ, 0x0e12),
	MISS(DTLB, WRITE, 0x0e13), MISS(ITLB, READ, 0x0e11),
	LLC(0x012a, 0x10001, 0x3fbfc00001, 0x3f3ffc0002, 0x3f3fc00002), { 0 }
};
static const struct generic_event gracemont_events[] = {
	INTEL(0x0300), ACCESS(L1I, READ, 0x0380), MISS(L1I, READ, 0x0280), MISS(DTLB, READ, 0x0e08),
	MISS(DTLB, WRITE, 0x0e49), MISS(ITLB, READ, 0x0481),
	LLC(0x01b7, 0x10001, 0x3f04000001, 0x10002, 0x3f04000002), { 0 }
};
static const struct generic_event zen_events[] = {
	HW(CPU_CYCLES, 0x76), HW(INSTRUCTIONS, 0xc0), HW(BRANCH_INSTRUCTIONS, 0xc2),
	HW(BRANCH_MISSES, 0xc3), HW(CACHE_REFERENCES, 0xff60), HW(CACHE_MISSES, 0x0964),
	HW(STALLED_CYCLES_FRONTEND, 0xa9), ACCESS(L1D, READ, 0x40), MISS(L1D, READ, 0xc860),
	ACCESS(L1I, READ, 0x80), MISS(L1I, READ, 0x81), ACCESS(DTLB, READ, 0xff45),
	MISS(DTLB, READ, 0xf045), ACCESS(ITLB, READ, 0x84), MISS(ITLB, READ, 0xff85),
	ACCESS(BPU, READ, 0xc2), MISS(BPU, READ, 0xc3), { 0 }
};
/* Linux 6.1's amd_f17h_perfmon_event_map, whose stall events Zen 4 does not have. */
static const struct generic_event old_zen_events[] = {
	HW(CPU_CYCLES, 0x76), HW(INSTRUCTIONS, 0xc0), HW(STALLED_CYCLES_FRONTEND, 0x0287),
	HW(STALLED_CYCLES_BACKEND, 0x0187), { 0 }
};

#define HASWELL(general) 6, 63, { { "cpu", "haswell", PERF_TYPE_RAW, 0xf, general, 3, false, \
	{ 0x01b7, 0x01bb }, haswell_constraints, haswell_events } }
#define KABY_LAKE 6, 158, { { "cpu", "skylake", PERF_TYPE_RAW, 0xf, 4, 3, false, \
	{ 0x01b7, 0x01bb }, skylake_constraints, skylake_events } }
#define HYBRID(name, big_cpus, small_cpus) 6, 151, .cores = { \
	{ "cpu_core", name, PERF_TYPE_RAW, big_cpus, 8, 4, false, \
	  { 0x012a, 0x012b }, golden_cove_constraints, golden_cove_events }, \
	{ "cpu_atom", name, SIM_ATOM_TYPE, small_cpus, 6, 3, false, \
	  { 0x01b7, 0x02b7 }, no_constraints, gracemont_events } }

static const struct machine machines[] = {
	{ "haswell-erratum", HASWELL(4), .erratum = true },
	{ "haswell", HASWELL(4), .erratum = false },
	{ "haswell-no-ht", HASWELL(8), .no_smt = true },
	{ "kaby-lake", KABY_LAKE, .guest = false },
	{ "virtual", KABY_LAKE, .guest = true },
	{ "dead-virtual", KABY_LAKE, .guest = true, .dead = true },
	{ "alder-lake", HYBRID("alderlake_hybrid", 0x3, 0xc) },
	{ "lunar-lake", HYBRID("lunarlake_hybrid", 0x3, 0xc) },
	/* intel_pmu_init() sets up both PMUs by model, and init_hw_perf_events() registers both. */
	{ "no-e-cores", HYBRID("alderlake_hybrid", 0xf, 0) },
	{ "zen-4", 25, 97, .cores = {
		{ "cpu", NULL, PERF_TYPE_RAW, 0xf, 6, 0, true, { 0 }, no_constraints,
		  old_zen_events } } },
	{ "zen", 25, 33, .cores = {
		{ "cpu", NULL, PERF_TYPE_RAW, 0xf, 6, 0, true, { 0 }, no_constraints, zen_events } } },
	{ "no-pmu", 6, 158, .guest = true },
};

static const struct {
	uint64_t raw;
	bool amd;
	unsigned rate;
} rates[] = {
	{ 0x00c0, false, SIM_INSTRUCTIONS }, { 0x01c0, false, SIM_INSTRUCTIONS },
	{ 0x003c, false, SIM_CYCLES }, { 0x0300, false, SIM_REF_CYCLES },
	{ 0x00c4, false, SIM_BRANCHES }, { 0x01c4, false, SIM_CONDITIONAL_BRANCHES },
	{ 0x11c4, false, SIM_CONDITIONAL_BRANCHES }, { 0x7ec4, false, SIM_CONDITIONAL_BRANCHES },
	{ 0x81d0, false, SIM_LOADS }, { 0x82d0, false, SIM_STORES },
	{ 0x0151, false, SIM_L1D_MISSES }, { 0x20003c, false, SIM_CYCLES },
	{ 0x0400, false, SIM_SLOTS }, { 0x8000, false, SIM_RETIRING },
	{ 0x00c2, false, SIM_RETIRING }, { 0x00a9, true, SIM_FRONTEND_STALLS },
	{ 0x0287, true, 0 }, { 0x0187, true, 0 },
	/* Only intel_pmu_pebs_enable() switches load latency on. */
	{ 0x01cd, false, 0 },
	{ 0x00c0, true, SIM_INSTRUCTIONS }, { 0x0076, true, SIM_CYCLES },
	{ 0x00c2, true, SIM_BRANCHES }, { 0x00d1, true, SIM_CONDITIONAL_BRANCHES },
};

/* What each turn of host_spin() counts. It causes no event of the last-level cache. */
static const struct {
	uint64_t raw;
	unsigned count;
} per_turn[] = {
	{ 0x00c4, HOST_SPIN_BRANCHES }, { 0x01c4, 1 }, { 0x11c4, 1 }, { 0x7ec4, 1 }, { 0x00d1, 1 },
	{ 0x02c4, 1 }, { 0xf9c4, 1 }, { 0x81d0, HOST_SPIN_LOADS }, { 0x82d0, HOST_SPIN_STORES },
	{ 0x4f2e, 0 }, { 0x412e, 0 },
};
/* clang-format on */

const struct machine *machine_find(const char *name)
{
	for (size_t i = 0; i < sizeof(machines) / sizeof(*machines); i++)
		if (strcmp(machines[i].name, name) == 0)
			return &machines[i];
	return NULL;
}

static const struct core_model *find_core(uint32_t type)
{
	for (int i = 0; i < 2; i++)
		if (world.machine->cores[i].pmu && world.machine->cores[i].type == type)
			return &world.machine->cores[i];
	return NULL;
}

static void look_up_generic(struct sim_event *event)
{
	for (const struct generic_event *row = event->core->generic; row->raw; row++) {
		if (row->type == event->attr.type && row->config == (uint32_t)event->attr.config) {
			event->raw = row->raw;
			event->filter = row->filter;
		}
	}
}

int machine_decode(struct sim_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	bool generic = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
	uint32_t extended_type = attr->config >> 32;
	uint64_t code = attr->config & 0xffff;

	event->core = find_core(generic ? (extended_type ?: PERF_TYPE_RAW) : attr->type);
	if (!event->core || (event->cpu >= 0 && !(event->core->cpus >> event->cpu & 1)))
		return -ENOENT;
	/* allocate_fake_cpuc() fails for a hybrid PMU that has no CPUs. */
	if (!event->core->cpus)
		return -ENOMEM;
	if (generic) {
		look_up_generic(event);
		if (!event->raw)
			return -ENOENT;
	} else {
		event->raw = attr->config;
		if (code && (code == event->core->offcore[0] || code == event->core->offcore[1]))
			event->filter = attr->config1;
	}
	return event->filter && world.machine->guest ? -ENXIO : 0;
}

static unsigned offcore_rate(const struct sim_event *event)
{
	static const unsigned by_result[2][2] = { { SIM_LLC_LOADS, SIM_LLC_LOAD_MISSES },
						  { SIM_LLC_STORES, SIM_LLC_STORE_MISSES } };

	for (const struct generic_event *row = event->core->generic; row->raw; row++)
		if (row->filter == event->filter)
			return by_result[row->config >> 8 & 1][row->config >> 16 & 1];
	return 1;
}

bool machine_is_metric(const struct sim_event *event)
{
	return event->core->fixed > 3 && (event->raw & 0xf8ff) == 0x8000;
}

unsigned machine_rate(const struct sim_event *event)
{
	if (event->core->amd && event->raw == 0x0825)
		return world.speculates_on_locks ? 1024 : 0;
	for (size_t i = 0; world.in_known_loop && i < sizeof(per_turn) / sizeof(*per_turn); i++)
		if (per_turn[i].raw == event->raw)
			return per_turn[i].count * 1024 / HOST_SPIN_INSTRUCTIONS;
	if (event->filter)
		return offcore_rate(event);
	for (size_t i = 0; i < sizeof(rates) / sizeof(*rates); i++)
		if (rates[i].raw == event->raw && rates[i].amd == event->core->amd)
			return rates[i].rate;
	return 1 + event->raw % 61;
}
