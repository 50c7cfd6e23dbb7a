#include "tools/cores/visit.h"

#include "base/error.h"
#include "base/units.h"
#include "tools/cores/affinity.h"
#include "tools/cores/calibration.h"
#include "tools/cores/evict.h"
#include "tools/cores/machine.h"
#include "tools/cores/recorder.h"
#include "tools/cores/summary.h"
#include "tools/cores/switches.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define MIN_CALLS 3
#define DEFAULT_MAX_CALLS 500
#define IDLE_WINDOW_NS 50000000
#define MAX_IDLE_CALLS 10
#define EVICTIONS 5
#define TRANSLATED_CALLS 3
#define BARRIER_POLL_NS 50000
#define STACK_BYTES 16384

static size_t max_warm_calls(const struct cores_job *job)
{
	return job->options.calls ? job->options.calls : DEFAULT_MAX_CALLS;
}

size_t visit_max_samples(const struct cores_job *job)
{
	return EMPTY_PAIRS + 1 + max_warm_calls(job) + MAX_IDLE_CALLS + 2 * EVICTIONS;
}

size_t visit_size(const struct cores_job *job, const struct event_pass *pass)
{
	size_t rows = visit_max_samples(job) * (SAMPLE_WORDS + pass->count) * sizeof(uint64_t);

	/* Visits that run at once share no cache line. */
	return (sizeof(struct visit) + rows + 127) / 128 * 128;
}

static void heartbeat(struct visit *visit)
{
	unsigned beats = atomic_load_explicit(&visit->heartbeat, memory_order_relaxed);

	atomic_store_explicit(&visit->heartbeat, beats + 1, memory_order_relaxed);
}

static void enter(struct visit *visit, enum visit_stage stage)
{
	heartbeat(visit);
	visit->stage = stage;
}

static void sleep_ns(struct visit *visit, uint64_t ns)
{
	struct timespec left = { .tv_sec = (time_t)(ns / NS_PER_SECOND),
				 .tv_nsec = (long)(ns % NS_PER_SECOND) };

	TEMP_FAILURE_RETRY(nanosleep(&left, &left));
	heartbeat(visit);
}

static void await_others(struct visit *visit, bool spin)
{
	struct barrier *barrier = visit->barrier;
	unsigned everyone = ++visit->barriers_passed * barrier->parties;

	barrier->arrivals++;
	while (barrier->arrivals < everyone && !barrier->abandoned) {
		if (spin)
			heartbeat(visit);
		else
			sleep_ns(visit, BARRIER_POLL_NS);
	}
}

/* Sleep until all have come, then spin so that all leave at once. */
static void pass_barrier(struct visit *visit)
{
	await_others(visit, false);
	await_others(visit, true);
}

/* A forked child would otherwise pay for copying its stack in the first call. */
static __attribute__((noinline)) void touch_stack(void)
{
	char area[STACK_BYTES];

	explicit_bzero(area, sizeof(area));
}

static int set_up(struct visit *visit)
{
	const struct cores_job *job = visit->job;

	if (!visit->first || !job->options.setup)
		return 0;
	enter(visit, STAGE_SETUP);
	error_set(&visit->error, ECANCELED, "setup-failed", "the set-up failed on CPU %d",
		  visit->cpu);
	return job->options.setup(job->argument, &visit->error) || !*job->function ? -ECANCELED : 0;
}

/* A function may move its own thread. */
static void repin(struct visit *visit)
{
	heartbeat(visit);
	if (sched_getcpu() != visit->cpu)
		affinity_pin(visit->cpu, NULL);
}

static void call(struct visit *visit, struct recorder *recorder, enum steady_phase phase)
{
	void (*function)(void *) = *visit->job->function;
	void *argument = visit->job->argument;

	repin(visit);
	recorder_set_phase(recorder, phase);
	steady_probe_begin(&recorder->calls);
	function(argument);
	steady_probe_end(&recorder->calls);
}

static uint64_t blocked_since(const struct recorder *recorder, size_t first)
{
	struct steady_sample sample;
	uint64_t blocked = 0;

	for (size_t i = first; i < recorder_count(recorder); i++) {
		recorder_sample(recorder, i, &sample, NULL);
		if (!known(sample.blocked_ns))
			return STEADY_UNKNOWN;
		blocked += sample.blocked_ns;
	}
	return blocked;
}

static uint64_t waiting_ppm(const struct recorder *recorder, const struct thread_usage *before,
			    size_t first_sample)
{
	struct thread_usage after;

	thread_usage_read(&after, &recorder->clock);

	uint64_t elapsed = ticks_to_ns(&recorder->clock, after.ticks - before->ticks);
	uint64_t blocked = blocked_since(recorder, first_sample);
	uint64_t own = after.cpu_ns - before->cpu_ns + blocked;

	if (!known(blocked))
		return STEADY_UNKNOWN;
	if (after.preemptions == before->preemptions || own >= elapsed)
		return 0;
	return (uint64_t)(1e6 * (double)(elapsed - own) / (double)elapsed);
}

/* By default the core is kept busy for over a time slice, so that any other task gets to run. */
static void call_warm(struct visit *visit, struct recorder *recorder)
{
	size_t wanted = visit->job->options.calls, first_sample = recorder_count(recorder);
	struct thread_usage before;

	/* Asking for the CPU time is apt to end a time slice, so the window opens after that. */
	thread_usage_read(&before, &recorder->clock);
	uint64_t deadline = host_clock_ns(CLOCK_MONOTONIC) + WARM_WINDOW_NS;

	for (size_t done = 0; done < max_warm_calls(visit->job); done++) {
		if (!wanted && done >= MIN_CALLS && host_clock_ns(CLOCK_MONOTONIC) >= deadline)
			break;
		call(visit, recorder, STEADY_PHASE_WARM);
	}
	while (!wanted && host_clock_ns(CLOCK_MONOTONIC) < deadline)
		heartbeat(visit);
	visit->facts.waiting_ppm = waiting_ppm(recorder, &before, first_sample);
}

static void call_after_idle(struct visit *visit, struct recorder *recorder)
{
	uint64_t idle_ns = visit->job->options.idle_ns;

	for (size_t i = 0; i == 0 || (i < MAX_IDLE_CALLS && i * idle_ns < IDLE_WINDOW_NS); i++) {
		sleep_ns(visit, idle_ns);
		pass_barrier(visit);
		call(visit, recorder, STEADY_PHASE_IDLE);
	}
}

static void call_first(struct visit *visit, struct recorder *recorder)
{
	touch_stack();
	repin(visit);
	pass_barrier(visit);
	enter(visit, STAGE_FIRST_CALL);
	call(visit, recorder, STEADY_PHASE_FIRST);
}

static void measure(struct visit *visit, struct recorder *recorder)
{
	struct activity activity;

	if (visit->first)
		call_first(visit, recorder);
	enter(visit, STAGE_LATER_CALL);
	visit->facts.fault_ns = calibrate_fault_ns(&recorder->clock);
	machine_activity(visit->cpu, &visit->facts, &activity);
	pass_barrier(visit);
	call_warm(visit, recorder);
	visit->facts.arithmetic_ns = calibrate_arithmetic_ns(&recorder->clock);
	machine_note_activity(visit->cpu, STEADY_PHASE_WARM, &activity, &visit->facts);
	if (!visit->job->options.idle_ns)
		return;
	call_after_idle(visit, recorder);
	machine_note_activity(visit->cpu, STEADY_PHASE_IDLE, &activity, &visit->facts);
}

static void evict(struct visit *visit, struct recorder *recorder)
{
	(*visit->job->function)(visit->job->argument);
	for (int i = 0; i < EVICTIONS && evict_process(); i++) {
		call(visit, recorder, STEADY_PHASE_EVICTED);
		call(visit, recorder, STEADY_PHASE_REWARMED);
	}
}

static void store_samples(struct visit *visit, struct recorder *recorder)
{
	ticks_refine(&recorder->clock);
	visit->reference_hz = ticks_reference_hz(&recorder->clock);
	for (size_t i = visit->kind == VISIT_MEASURE ? 0 : EMPTY_PAIRS;
	     i < recorder_count(recorder); i++) {
		struct steady_sample *sample = visit_sample(visit, visit->count++);

		recorder_sample(recorder, i, sample, (uint64_t *)(sample + 1));
	}
}

static int record(struct visit *visit)
{
	struct recorder recorder;
	size_t capacity = visit_max_samples(visit->job) - EMPTY_PAIRS;
	int status = recorder_open(&recorder, visit->pass, capacity, true, &visit->error);

	if (status < 0)
		return status;
	status = set_up(visit);
	if (status == 0) {
		(visit->kind == VISIT_MEASURE ? measure : evict)(visit, &recorder);
		store_samples(visit, &recorder);
	}
	recorder_close(&recorder);
	return status;
}

static void do_nothing(void *argument)
{
}

static __attribute__((noinline)) uint64_t
count_call(struct steady_set *set, void (*volatile function)(void *), void *argument)
{
	uint64_t count;

	steady_start(set);
	function(argument);
	steady_stop(set);
	return steady_count(set, EVENT_INSTRUCTIONS, &count) == 0 ? count : STEADY_UNKNOWN;
}

static uint64_t count_function(struct visit *visit, struct steady_set *set)
{
	repin(visit);

	uint64_t around = count_call(set, do_nothing, NULL);
	uint64_t count = count_call(set, *visit->job->function, visit->job->argument);

	/* Even a function that does nothing returns. */
	return known(count) && count >= around ? count - around + 1 : STEADY_UNKNOWN;
}

static int translate(struct visit *visit)
{
	const struct steady_options options = { .size = sizeof(options),
						.source = STEADY_SOURCE_TRANSLATOR };
	struct steady_set *set = steady_open(EVENT_INSTRUCTIONS, &options, &visit->error);
	uint64_t counts[TRANSLATED_CALLS];

	/* The first use binds steady_stop(), within the region. */
	if (!set || !known(count_call(set, do_nothing, NULL)) || set_up(visit) < 0) {
		steady_close(set);
		return -ENODATA;
	}
	if (visit->first)
		visit->facts.translated[STEADY_PHASE_FIRST] = count_function(visit, set);
	for (int i = 0; i < TRANSLATED_CALLS; i++)
		counts[i] = count_function(visit, set);
	visit->facts.translated[STEADY_PHASE_WARM] = quantile(counts, TRANSLATED_CALLS, 0.5);
	steady_close(set);
	return 0;
}

void visit_make(struct visit *visit)
{
	visit->status = affinity_pin(visit->cpu, &visit->error);
	if (visit->status == 0)
		visit->status = visit->kind == VISIT_TRANSLATE ? translate(visit) : record(visit);
	if (visit->status < 0)
		visit->barrier->abandoned = true;
	enter(visit, STAGE_DONE);
}
