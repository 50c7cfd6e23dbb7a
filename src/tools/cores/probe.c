/* The public probe: a recorder, and the way from its samples to a result. */
#include "base/error.h"
#include "base/options.h"
#include "tools/cores/affinity.h"
#include "tools/cores/calibration.h"
#include "tools/cores/machine.h"
#include "tools/cores/recorder.h"
#include "tools/cores/summary.h"

#include <errno.h>
#include <stdlib.h>

#define DEFAULT_EVENTS EVENT_INSTRUCTIONS "," EVENT_CYCLES "," EVENT_REF_CYCLES
#define DEFAULT_CAPACITY 10000
#define MAX_CAPACITY (MAX_SAMPLES / 2)

struct probe {
	struct recorder recorder;
	struct result *plan; /* the name and the events, with no samples */
	struct passes passes;
};

static const struct probe *whole(const struct steady_probe *probe)
{
	return (const struct probe *)probe;
}

static int prepare(struct probe *probe, const struct steady_probe_options *options,
		   struct steady_error *error)
{
	if (options->capacity > MAX_CAPACITY)
		return error_set(error, E2BIG, "too-many-samples",
				 "a probe holds at most %d samples", MAX_CAPACITY);
	if (options->flags & ~STEADY_PROBE_FAULTS)
		return error_set(error, EINVAL, "bad-options", "unknown flags: %#x",
				 options->flags);
	probe->plan = result_new(options->name);
	if (!probe->plan)
		return error_no_memory(error);

	int status = passes_plan(probe->plan, options->events ? options->events : DEFAULT_EVENTS,
				 true, &probe->passes, error);

	if (status < 0)
		return status;
	return recorder_open(&probe->recorder, probe->passes.items,
			     options->capacity ? options->capacity : DEFAULT_CAPACITY,
			     options->flags & STEADY_PROBE_FAULTS, error);
}

static void release(struct probe *probe)
{
	steady_cores_free((struct steady_cores *)probe->plan);
	free(probe);
}

struct steady_probe *steady_probe_open(const struct steady_probe_options *given,
				       struct steady_error *error)
{
	struct steady_probe_options options = { 0 };

	if (options_copy(&options, sizeof(options), given, "steady_probe_options", error) < 0)
		return NULL;

	struct probe *probe = calloc(1, sizeof(*probe));

	if (!probe) {
		error_no_memory(error);
		return NULL;
	}
	if (prepare(probe, &options, error) < 0) {
		release(probe);
		return NULL;
	}
	return &probe->recorder.calls;
}

void steady_probe_close(struct steady_probe *probe)
{
	if (!probe)
		return;
	recorder_close((struct recorder *)probe);
	release((struct probe *)probe);
}

size_t steady_probe_count(const struct steady_probe *probe)
{
	size_t count = recorder_count(&whole(probe)->recorder);

	return count ? count - EMPTY_PAIRS : 0;
}

uint64_t steady_probe_overflow(const struct steady_probe *probe)
{
	return recorder_overflow(&whole(probe)->recorder);
}

int steady_probe_makes_syscalls(const struct steady_probe *probe)
{
	return recorder_makes_syscalls(&whole(probe)->recorder);
}

/* One probe's samples on their way into a result. */
struct import {
	struct result *result;
	const struct probe *probe;
	size_t round;
	int indexes[MAX_EVENTS];
	struct cpus called, calibrated;
};

static int add_samples(struct import *import, struct recorder recorder, struct steady_error *error)
{
	struct steady_sample sample = { 0 };
	size_t count = recorder_count(&recorder);
	uint64_t counts[MAX_EVENTS];

	ticks_refine(&recorder.clock);
	import->result->reference_hz = ticks_reference_hz(&recorder.clock);
	for (size_t i = 0; i < count; i++) {
		recorder_sample(&recorder, i, &sample, counts);

		bool empty = sample.phase == STEADY_PHASE_EMPTY;

		if (!empty && !cpus_has(&import->called, (int)sample.cpu))
			sample.phase = STEADY_PHASE_FIRST;
		cpus_add(empty ? &import->calibrated : &import->called, (int)sample.cpu);
		sample.round = import->round;

		int status = result_add_sample(import->result, &sample, counts, import->indexes,
					       import->probe->passes.items->count, error);

		if (status < 0)
			return status;
	}
	/* Calls that found no room are put down to the CPU of the last one that did. */
	if (count)
		figure_add(&result_core(import->result, (int)sample.cpu)->facts.overflow,
			   recorder_overflow(&recorder));
	return 0;
}

/* Go to each CPU that the probe saw, to learn what an empty probe and a page fault cost there. */
static int calibrate(void *context, struct steady_error *error)
{
	struct import *import = context;
	const struct recorder *used = &import->probe->recorder;
	int status = 0;

	cpus_for_each(cpu, &import->called)
	{
		bool calibrated = cpus_has(&import->calibrated, cpu);
		struct recorder spare;

		if (status < 0 || (calibrated && !used->faults) || affinity_pin(cpu, NULL) < 0)
			continue;
		if (used->faults)
			result_core(import->result, cpu)->facts.fault_ns =
				calibrate_fault_ns(&used->clock);
		if (calibrated ||
		    recorder_open(&spare, import->probe->passes.items, 0, used->faults, NULL) < 0)
			continue;
		status = add_samples(import, spare, error);
		recorder_close(&spare);
	}
	return status;
}

static int add_probe(struct result *result, const struct probe *probe, size_t round,
		     struct steady_error *error)
{
	struct import import = { .result = result, .probe = probe, .round = round };
	const struct event_pass *pass = probe->passes.items;

	for (size_t i = 0; i < pass->count; i++)
		import.indexes[i] =
			result_find_event(result, probe->plan->events[pass->indexes[i]].name);

	int status = add_samples(&import, probe->recorder, error);

	return status < 0 ? status : affinity_keep(calibrate, &import, error);
}

static int gather(struct result *result, struct steady_probe *const *probes, size_t count,
		  struct steady_error *error)
{
	int status = 0;

	for (size_t i = 0; i < count; i++) {
		const struct result *plan = whole(probes[i])->plan;

		for (size_t event = 0; status >= 0 && event < plan->shown.event_count; event++)
			status = result_add_event(result, &plan->events[event], error);
	}
	for (size_t i = 0; status >= 0 && i < count; i++)
		status = add_probe(result, whole(probes[i]), i, error);
	for (size_t i = 0; i < result->shown.core_count; i++)
		machine_describe(result->cores[i]->shown.cpu, &result->cores[i]->facts);
	return status;
}

struct steady_cores *steady_probe_result(struct steady_probe *const *probes, size_t count,
					 struct steady_error *error)
{
	bool usable = probes && count;

	for (size_t i = 0; usable && i < count; i++)
		usable = probes[i];
	if (!usable) {
		error_set(error, EINVAL, "bad-options", "there is no probe to take samples from");
		return NULL;
	}

	struct result *result = result_new(whole(probes[0])->plan->shown.name);

	return explain_result(
		result, result ? gather(result, probes, count, error) : error_no_memory(error),
		error);
}

int steady_probe_save(struct steady_probe *const *probes, size_t count, const char *path,
		      struct steady_error *error)
{
	struct steady_error unwanted;

	error = error ? error : &unwanted;

	struct steady_cores *cores = steady_probe_result(probes, count, error);
	int status = cores ? steady_cores_save(cores, path, error) : -error->code;

	steady_cores_free(cores);
	return status;
}
