#include "perf/limits.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "events/counters.h"
#include "perf/proof.h"
#include "perf/target.h"
#include "perf/trial.h"

/* Generic events that no PMU gives a fixed counter, then the one that every PMU has. */
static const char *const ordinary_events[] = { "branch-misses", "branches", "instructions" };

/* The kernel checks a group against an idle PMU, but only if the leader is about to be enabled. */
static unsigned count_accepted(const struct member *counter, int pmu)
{
	const struct place place = { .cpu = -1, .on_exec = true };
	struct group group = { .kind = EVENT_HARDWARE };
	struct copy copy;

	while (group.count < GROUP_MAX) {
		group.counters[group.count++] = *counter;
		if (copy_open(&copy, &group, pmu, &place))
			return group.count - 1;
		copy_close(&copy);
	}
	return 0;
}

static void describe(int pmu, struct steady_core_type *type)
{
	const struct pmu *core = &pmus_core()->pmus[pmu];
	struct cpus cpus = core->cpus;
	struct member counter;

	*type = (struct steady_core_type){ 0 };
	if (!core->has_cpus)
		target_online_cpus(&cpus);
	snprintf(type->name, sizeof(type->name), "%s", core->name);
	cpus_format(&cpus, type->cpus, sizeof(type->cpus));
	for (size_t i = 0; !type->counters && i < sizeof(ordinary_events) / sizeof(char *); i++)
		if (trial_counter(ordinary_events[i], &counter) && counter.codes[pmu].valid)
			type->counters = count_accepted(&counter, pmu);
	if (type->counters)
		type->free_counters = trial_capacity(&counter, pmu);
}

size_t limits_core_types(struct steady_core_type *types, size_t capacity)
{
	size_t count = 0;

	for (; count < capacity && (int)count < pmus_core()->count; count++)
		describe((int)count, &types[count]);
	return count;
}

/* The workaround halves the counters as soon as one of the events 0xd0 to 0xd3 is among them. */
static bool has_erratum(int pmu, const struct steady_core_type *type)
{
	static const char *const models[] = { "sandybridge", "ivybridge", "haswell" };
	const struct pmu *core = &pmus_core()->pmus[pmu];
	struct member loads = { .modes = EVENT_USER };
	int capacity;

	loads.codes[pmu] = counter_raw(0x81d0, pmu);
	for (size_t i = 0; i < sizeof(models) / sizeof(models[0]); i++) {
		if (strcmp(core->model, models[i]) != 0)
			continue;
		capacity = trial_capacity(&loads, pmu);
		return capacity <= 2 && capacity < (int)type->free_counters;
	}
	return false;
}

/* The setting alone proves nothing: one kind of watchdog uses no counter. */
static bool watchdog_holds_counter(int pmu, const struct steady_core_type *type)
{
	struct member cycles;

	if (host_number(0, "/proc/sys/kernel/nmi_watchdog") != 1 ||
	    !trial_counter("cycles", &cycles))
		return false;
	return trial_capacity(&cycles, pmu) < (int)count_accepted(&cycles, pmu);
}

static void explain_spec_lock_map(struct steady_error *limit)
{
	error_set(limit, EIO, "spec-lock-map",
		  "this Zen CPU runs ahead of locked instructions, and its counters then add a few "
		  "instructions and branches at random");
	error_set_remedy(limit, "for exact counts, use `steadycount stat --source translator`");
}

static size_t find_on(int pmu, struct steady_error *limits)
{
	struct steady_error *limit = limits;
	struct steady_core_type type;
	unsigned explained = 0;

	describe(pmu, &type);
	if (!type.counters)
		return 0;
	error_set(limit, ENOSPC, "counters", "%s has %u general-purpose counters on each CPU",
		  type.name, type.counters);
	error_set_remedy(limit++, "count more events than that in passes, with --rerun");
	if (watchdog_holds_counter(pmu, &type)) {
		explained = pmus_core()->pmus[pmu].vendor == PMU_AMD;
		error_set(limit, EBUSY, "watchdog", "the NMI watchdog holds %s of %s",
			  explained ? "one counter" : "the cycle counter", type.name);
		error_set_remedy(limit++, "run `sudo sysctl kernel.nmi_watchdog=0`");
	}
	if (has_erratum(pmu, &type)) {
		error_set(limit, ENOSPC, "ht-erratum",
			  "with Hyper-Threading on, the kernel's workaround for errata BJ122, BV98 "
			  "and HSD29 leaves %u of the %u counters while a memory event (0xd0 to "
			  "0xd3) is counted",
			  type.counters / 2, type.counters);
		error_set_remedy(limit++,
				 "boot with nosmt, or count in passes with --rerun; to see what "
				 "fits: `steadycount plan -e PAPI_LD_INS,PAPI_SR_INS --what-else`");
	}
	if (type.free_counters + explained < type.counters) {
		error_set(limit, EBUSY, "counters-busy",
			  "other users hold %u of the %u counters of %s",
			  type.counters - type.free_counters - explained, type.counters, type.name);
		error_set_remedy(
			limit++,
			"find them with `sudo find /proc/[0-9]*/fd -lname '*perf_event*'`");
	}
	if (proof_finds_spec_lock_map(pmu))
		explain_spec_lock_map(limit++);
	return limit - limits;
}

size_t limits_find(struct steady_error *limits, size_t capacity)
{
	struct steady_error found[LIMITS_MAX];
	size_t count = 0;

	for (int pmu = 0; pmu < pmus_core()->count; pmu++)
		count += find_on(pmu, found + count);
	count = count < capacity ? count : capacity;
	for (size_t i = 0; i < count; i++)
		limits[i] = found[i];
	return count;
}
