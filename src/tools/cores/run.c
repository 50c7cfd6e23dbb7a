/* Which visits are made, and in what order. */
#include "base/error.h"
#include "base/options.h"
#include "base/units.h"
#include "tools/cores/affinity.h"
#include "tools/cores/machine.h"
#include "tools/cores/summary.h"
#include "tools/cores/workers.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define ACCOUNT_EVENTS                                                                          \
	EVENT_INSTRUCTIONS "," EVENT_CYCLES "," EVENT_REF_CYCLES "," EVENT_KERNEL_CYCLES        \
			   "," EVENT_CACHE_MISSES "," EVENT_ICACHE_MISSES "," EVENT_ITLB_MISSES \
			   "," EVENT_DTLB_MISSES
#define KNOWN_FLAGS (2 * STEADY_CORES_HOLD_LATENCY - 1)
#define DEFAULT_ROUNDS 5
#define DEFAULT_TIMEOUT_NS (10 * NS_PER_SECOND)
#define MAX_WAIT_NS (UINT64_C(86400) * NS_PER_SECOND)
#define BARRIER_BYTES 128

struct run {
	struct cores_job job;
	struct result *result;
	struct cpus cpus;
	struct passes passes;
	size_t rounds;	   /* over all passes */
	uint64_t *waiting; /* for each core, what each round saw */
	uint64_t longest_ns;
	size_t done, total;
};

/* Visits that are made at once, to the cores at @first onwards. */
struct visit_batch {
	enum visit_kind kind;
	const struct event_pass *pass;
	size_t round, first, count;
};

static bool has_flag(const struct run *run, enum steady_cores_flag flag)
{
	return run->job.options.flags & flag;
}

static int add_visit(struct run *run, const struct visit_batch *batch, size_t core,
		     struct visit *visit, struct steady_error *error)
{
	for (size_t i = 0; i < visit->count; i++) {
		struct steady_sample *sample = visit_sample(visit, i);

		sample->cpu = visit->cpu;
		sample->round = batch->round;
		run->longest_ns = sample->ns > run->longest_ns ? sample->ns : run->longest_ns;

		int status = result_add_sample(run->result, sample, sample_counts(sample),
					       visit->pass->indexes, visit->pass->count, error);

		if (status < 0)
			return status;
	}
	facts_merge(&run->result->cores[core]->facts, &visit->facts);
	if (batch->kind == VISIT_MEASURE) {
		run->waiting[core * run->rounds + batch->round] = visit->facts.waiting_ppm;
		run->result->reference_hz = visit->reference_hz;
	}
	return 0;
}

static int carry_out(struct run *run, const struct visit_batch *batch, struct visit **visits,
		     struct steady_error *error)
{
	uint64_t timeout_ns = run->job.options.timeout_ns;

	if (batch->kind == VISIT_MEASURE && !has_flag(run, STEADY_CORES_FRESH))
		return workers_in_threads(visits, batch->count, error);
	if (batch->kind == VISIT_MEASURE)
		return workers_in_children(visits, batch->count, timeout_ns, error);

	/*
	 * Experiments are always made in a child, so they leave the caller as it was. If one fails,
	 * say for want of the caller's other threads, the account merely has less evidence.
	 */
	uint64_t limit_ns = NS_PER_SECOND + 20 * run->longest_ns;

	if (workers_in_children(visits, batch->count, limit_ns < timeout_ns ? limit_ns : timeout_ns,
				NULL) < 0)
		return 1;
	return 0;
}

static int run_batch(struct run *run, const struct visit_batch *batch, struct steady_error *error)
{
	size_t each = visit_size(&run->job, batch->pass);
	size_t size = BARRIER_BYTES + batch->count * (each + sizeof(void *));
	char *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (shared == MAP_FAILED)
		return error_no_memory(error);

	struct barrier *barrier = (struct barrier *)shared;
	struct visit **visits = (struct visit **)(shared + BARRIER_BYTES + batch->count * each);

	barrier->parties = batch->count;
	for (size_t i = 0; i < batch->count; i++) {
		struct visit *visit = visits[i] =
			(struct visit *)(shared + BARRIER_BYTES + i * each);
		const struct core *core = run->result->cores[batch->first + i];

		visit->job = &run->job;
		visit->pass = batch->pass;
		visit->barrier = barrier;
		visit->kind = batch->kind;
		visit->cpu = core->shown.cpu;
		visit->first = batch->round == 0 || has_flag(run, STEADY_CORES_FRESH);
		facts_init(&visit->facts);
		visit->facts.sibling = core->facts.sibling;
		visit->facts.idle_state_count = core->facts.idle_state_count;
	}

	int status = carry_out(run, batch, visits, error);

	for (size_t i = 0; i < batch->count && status == 0; i++)
		status = add_visit(run, batch, batch->first + i, visits[i], error);
	munmap(shared, size);
	run->done += batch->count;
	if (status >= 0 && run->job.options.progress)
		run->job.options.progress(run->job.argument, run->done, run->total);
	return status;
}

/* Return: 0, an error, or 1 if an experiment failed, and so is not worth trying elsewhere. */
static int visit_cores(struct run *run, enum visit_kind kind, const struct event_pass *pass,
		       size_t round, struct steady_error *error)
{
	size_t cores = run->result->shown.core_count;
	bool together = kind == VISIT_MEASURE && has_flag(run, STEADY_CORES_TOGETHER);
	struct visit_batch batch = { kind, pass, round, 0, together ? cores : 1 };
	int status = 0;

	for (; batch.first < cores && status == 0; batch.first += batch.count)
		status = run_batch(run, &batch, error);
	return status;
}

static bool needs_translator(const struct run *run)
{
	int index = result_find_event(run->result, EVENT_INSTRUCTIONS);

	return index < 0 || run->result->events[index].cause;
}

static int experiment(struct run *run, struct steady_error *error)
{
	static const struct event_pass no_events = { .list = "" };
	int status = visit_cores(run, VISIT_EVICT, &no_events, run->rounds, error);

	if (status >= 0 && needs_translator(run))
		status = visit_cores(run, VISIT_TRANSLATE, &no_events, run->rounds, error);
	return status < 0 ? status : 0;
}

/* Each round takes in every core, so that a passing disturbance is not put down to one of them. */
static int make_visits(void *context, struct steady_error *error)
{
	struct run *run = context;
	bool experiments = !has_flag(run, STEADY_CORES_NO_EXPERIMENTS);
	size_t cores = run->result->shown.core_count;
	int status = 0;

	run->total = cores * (run->rounds + (experiments ? 1 + needs_translator(run) : 0));
	for (size_t round = 0; round < run->rounds && status == 0; round++)
		status = visit_cores(run, VISIT_MEASURE,
				     &run->passes.items[round % run->passes.count], round, error);
	if (status < 0)
		return status;
	/* Just under the median, so that a rival must have shown in more than half the rounds. */
	for (size_t i = 0; i < cores; i++)
		run->result->cores[i]->facts.waiting_ppm =
			quantile(run->waiting + i * run->rounds, run->rounds, 0.4);
	return experiments ? experiment(run, error) : 0;
}

static int plan_events(struct run *run, struct steady_error *error)
{
	const char *extra = run->job.options.events;
	char *events;

	if (asprintf(&events, ACCOUNT_EVENTS "%s%s", extra && *extra ? "," : "",
		     extra ? extra : "") < 0)
		return error_no_memory(error);

	int status = passes_plan(run->result, events, false, &run->passes, error);

	free(events);
	return status;
}

static int check_options(struct cores_job *job, struct steady_error *error)
{
	struct steady_cores_options *options = &job->options;

	options->rounds = options->rounds ? options->rounds : DEFAULT_ROUNDS;
	options->timeout_ns = options->timeout_ns ? options->timeout_ns : DEFAULT_TIMEOUT_NS;
	if (!job->function || (!*job->function && !options->setup))
		return error_set(error, EINVAL, "bad-options", "there is no function to measure");
	if (options->flags & ~KNOWN_FLAGS)
		return error_set(error, EINVAL, "bad-options", "unknown flags: %#x",
				 options->flags);
	if (options->idle_ns > MAX_WAIT_NS || options->timeout_ns > MAX_WAIT_NS)
		return error_set(error, EINVAL, "bad-options",
				 "an idle time or a timeout is at most one day");
	return 0;
}

static int check_size(const struct run *run, struct steady_error *error)
{
	double visits = (double)cpus_count(&run->cpus) * (double)run->rounds;

	if (run->job.options.calls <= MAX_SAMPLES &&
	    visits * (double)visit_max_samples(&run->job) <= MAX_SAMPLES)
		return 0;
	error_set(error, EINVAL, "too-many-samples", "a result holds at most %d samples",
		  MAX_SAMPLES);
	error_set_remedy(error, "ask for fewer calls, rounds or CPUs");
	return -EINVAL;
}

static int prepare(struct run *run, struct steady_error *error)
{
	int status = check_options(&run->job, error);

	if (status == 0)
		status = affinity_choose_cpus(run->job.options.cpus, &run->cpus, error);
	if (status == 0)
		status = plan_events(run, error);
	if (status < 0)
		return status;
	run->rounds = run->job.options.rounds * run->passes.count;
	if (check_size(run, error) < 0)
		return -EINVAL;
	cpus_for_each(cpu, &run->cpus)
	{
		struct core *core = result_core(run->result, cpu);

		if (!core)
			return error_no_memory(error);
		machine_describe(cpu, &core->facts);
	}
	run->result->shown.idle_ns = run->job.options.idle_ns;
	run->waiting = result_allocate(run->result,
				       cpus_count(&run->cpus) * run->rounds * sizeof(uint64_t));
	return run->waiting ? 0 : error_no_memory(error);
}

static int measure(struct run *run, struct steady_error *error)
{
	int status = prepare(run, error), hold = -1;

	if (status == 0 && has_flag(run, STEADY_CORES_HOLD_LATENCY)) {
		status = hold = steady_latency_hold(run->job.options.latency_us, error);
		run->result->shown.held_latency_us = run->job.options.latency_us;
	}
	if (status >= 0)
		status = affinity_keep(make_visits, run, error);
	steady_latency_release(hold);
	return status;
}

struct steady_cores *steady_cores_run(void (*function)(void *argument), void *argument,
				      const struct steady_cores_options *options,
				      struct steady_error *error)
{
	struct run run = { .job.argument = argument };

	if (options_copy(&run.job.options, sizeof(run.job.options), options, "steady_cores_options",
			 error) < 0)
		return NULL;
	run.job.function = function ? &function : run.job.options.loaded_function;
	run.result = result_new(run.job.options.name);
	return explain_result(run.result,
			      run.result ? measure(&run, error) : error_no_memory(error), error);
}
