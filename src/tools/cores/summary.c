#include "tools/cores/summary.h"

#include <errno.h>
#include <math.h>

#include "tools/cores/schema.h"

static void swap(uint64_t *a, uint64_t *b)
{
	uint64_t kept = *a;

	*a = *b;
	*b = kept;
}

/* Quickselect, as sorting every column would take longer than measuring it did. */
uint64_t quantile(uint64_t *values, size_t count, double share)
{
	size_t rank = (size_t)(share * (double)(count - 1) + 0.5), low = 0, high = count;
	uint64_t seed = count;

	while (high > low + 1) {
		seed = seed * 6364136223846793005U + 1442695040888963407U;

		uint64_t pivot = values[low + (seed >> 33) % (high - low)];
		size_t below = low, above = high;

		for (size_t i = low; i < above;) {
			if (values[i] < pivot)
				swap(&values[i++], &values[below++]);
			else if (values[i] > pivot)
				swap(&values[i], &values[--above]);
			else
				i++;
		}
		if (rank < below)
			high = below;
		else if (rank >= above)
			low = above;
		else
			return pivot;
	}
	return values[low];
}

/* Copy the known values of one word of each row to the scratch space. Return: how many. */
static size_t gather(const struct result *result, const struct steady_calls *group, size_t word)
{
	size_t count = 0;

	for (size_t i = 0; i < group->count; i++) {
		uint64_t value = ((const uint64_t *)group->samples[i])[word];

		if (known(value))
			result->scratch[count++] = value;
	}
	return count;
}

static uint64_t scratch_median(const struct result *result, size_t count)
{
	return count ? quantile(result->scratch, count, 0.5) : STEADY_UNKNOWN;
}

static uint64_t median(const struct result *result, const struct steady_calls *group, size_t word)
{
	return scratch_median(result, gather(result, group, word));
}

/* Return: the sum, which is unknown if any term is. */
static uint64_t total(const struct result *result, const struct steady_calls *group, size_t word)
{
	size_t count = gather(result, group, word);
	uint64_t sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += result->scratch[i];
	return count == group->count ? sum : STEADY_UNKNOWN;
}

/* Return: the time of @sample, less what it is known to have spent off the CPU. */
static uint64_t sample_on_cpu_ns(const struct steady_sample *sample)
{
	/* Samples from another source may say nothing of switches; all their time is then kept. */
	if (!known(sample->blocked_ns) || !known(sample->preempted_ns))
		return sample->ns;

	uint64_t off = sample->blocked_ns + sample->preempted_ns;

	return sample->ns > off ? sample->ns - off : 0;
}

struct spread group_on_cpu(const struct result *result, const struct steady_calls *group)
{
	size_t count = group->count;

	if (!count)
		return (struct spread){ NAN, NAN, NAN };
	for (size_t i = 0; i < count; i++)
		result->scratch[i] = sample_on_cpu_ns(group->samples[i]);
	return (struct spread){
		.low = (double)quantile(result->scratch, count, 0.25),
		.median = (double)quantile(result->scratch, count, 0.5),
		.high = (double)quantile(result->scratch, count, 0.75),
	};
}

static double as_double(uint64_t figure)
{
	return known(figure) ? (double)figure : NAN;
}

double group_median(const struct result *result, const struct steady_calls *group, size_t word)
{
	return as_double(median(result, group, word));
}

static double less_probe(double value, uint64_t probe)
{
	if (!known(probe) || isnan(value))
		return value;
	return value > (double)probe ? value - (double)probe : 0;
}

double group_event(const struct result *result, const struct core *core,
		   const struct steady_calls *group, const char *name)
{
	const struct steady_calls *empty = &core->groups[STEADY_PHASE_EMPTY];
	int index = result_find_event(result, name);

	if (index < 0 || !group->count)
		return NAN;
	return less_probe(as_double(group->events[index]),
			  empty->count ? empty->events[index] : STEADY_UNKNOWN);
}

/*
 * A probe that reads counters through system calls counts thousands of its own cycles, and not
 * always as many. Return: whether @cycles of the call stand out from that, in the event @name.
 */
static bool stands_out(const struct result *result, const struct core *core, const char *name,
		       double cycles)
{
	int index = result_find_event(result, name);
	size_t count =
		index < 0 ? 0
			  : gather(result, &core->groups[STEADY_PHASE_EMPTY], SAMPLE_WORDS + index);

	if (!count)
		return true;

	double low = (double)quantile(result->scratch, count, 0.25);
	double high = (double)quantile(result->scratch, count, 0.75);

	return cycles >= low / 2 && cycles >= 10 * (high - low);
}

static bool has_reference_cycles(const struct result *result, const struct core *core,
				 const struct steady_calls *group)
{
	return known(result->reference_hz) &&
	       stands_out(result, core, EVENT_REF_CYCLES,
			  (double)group->median_ns * (double)result->reference_hz / 1e9);
}

double group_not_running_ns(const struct result *result, const struct core *core,
			    const struct steady_calls *group)
{
	const struct steady_calls *empty = &core->groups[STEADY_PHASE_EMPTY];
	int index = result_find_event(result, EVENT_REF_CYCLES);
	size_t count = 0;

	if (index < 0 || !has_reference_cycles(result, core, group))
		return NAN;
	for (size_t i = 0; i < group->count; i++) {
		const struct steady_sample *sample = group->samples[i];
		double on_cpu = less_probe((double)sample_on_cpu_ns(sample), core->shown.probe_ns);
		double cycles = less_probe(as_double(sample_counts(sample)[index]),
					   empty->count ? empty->events[index] : STEADY_UNKNOWN);
		double running = cycles * 1e9 / (double)result->reference_hz;

		if (!isnan(running))
			result->scratch[count++] =
				on_cpu > running ? (uint64_t)(on_cpu - running) : 0;
	}
	return as_double(scratch_median(result, count));
}

static int describe_group(struct result *result, struct steady_calls *group)
{
	size_t count = gather(result, group, SAMPLE_WORD(ns));
	int fault_event = result_find_event(result, "page-faults");
	uint64_t *events = result_allocate(result, result->shown.event_count * sizeof(*events));

	if (!events)
		return -ENOMEM;
	group->min_ns = quantile(result->scratch, count, 0);
	group->median_ns = quantile(result->scratch, count, 0.5);
	group->p99_ns = quantile(result->scratch, count, 0.99);
	group->max_ns = quantile(result->scratch, count, 1);
	group->page_faults = median(result, group, SAMPLE_WORD(page_faults));
	group->switches = total(result, group, SAMPLE_WORD(switches));
	group->moves = total(result, group, SAMPLE_WORD(moved));

	uint64_t blocked = total(result, group, SAMPLE_WORD(blocked_ns));
	uint64_t preempted = total(result, group, SAMPLE_WORD(preempted_ns));

	group->off_cpu_ns = known(blocked) && known(preempted)
				    ? (blocked + preempted) / group->count
				    : STEADY_UNKNOWN;
	for (size_t i = 0; i < result->shown.event_count; i++)
		events[i] = median(result, group, SAMPLE_WORDS + i);
	group->events = events;
	if (!known(group->page_faults) && fault_event >= 0)
		group->page_faults = events[fault_event];
	group->interrupts = group->instructions = STEADY_UNKNOWN;
	group->utilisation = group->ghz = group->kernel_share = group->ipc = NAN;
	group->typical_ns = group->base_ns = group->median_ns;
	return 0;
}

static double ratio(double part, double whole)
{
	return whole > 0 ? part / whole : NAN;
}

static void derive_ratios(const struct result *result, const struct core *core,
			  struct steady_calls *group)
{
	enum steady_phase phase = group->samples[0]->phase;
	double instructions = group_event(result, core, group, EVENT_INSTRUCTIONS);
	double cycles = group_event(result, core, group, EVENT_CYCLES);
	double user = stands_out(result, core, EVENT_CYCLES, cycles) ? cycles : NAN;
	double kernel = group_event(result, core, group, EVENT_KERNEL_CYCLES);
	double running_ns = group_event(result, core, group, EVENT_REF_CYCLES) * 1e9 /
			    as_double(result->reference_hz);
	double elapsed_ns = less_probe((double)group->median_ns, core->shown.probe_ns);
	double on_cpu_ns = less_probe(group_on_cpu(result, group).median, core->shown.probe_ns);

	if (!stands_out(result, core, EVENT_KERNEL_CYCLES, cycles + kernel))
		kernel = NAN;
	if (!has_reference_cycles(result, core, group))
		running_ns = NAN;
	group->utilisation = running_ns > elapsed_ns ? 1 : ratio(running_ns, elapsed_ns);
	/* Without reference cycles, as on Arm, halted time would pass for a low clock. */
	group->ghz =
		isnan(running_ns) ? ratio(cycles + kernel, on_cpu_ns) : ratio(user, running_ns);
	group->kernel_share = ratio(kernel, cycles + kernel);
	group->ipc = ratio(instructions, user);
	if (!isnan(instructions)) {
		group->instructions = (uint64_t)instructions;
		group->instructions_source = STEADY_SOURCE_PMU;
	} else if (known(core->facts.translated[phase]) && group == &core->groups[phase]) {
		group->instructions = core->facts.translated[phase];
		group->instructions_source = STEADY_SOURCE_TRANSLATOR;
	}
}

int summarise_group(struct result *result, const struct core *core, struct steady_calls *group)
{
	if (describe_group(result, group))
		return -ENOMEM;
	derive_ratios(result, core, group);
	return 0;
}

/* Empty probes run back to back, so the time from one to the next is the cost of a pair. */
static uint64_t pair_ns(const struct result *result, const struct steady_calls *empty)
{
	size_t count = 0;

	for (size_t i = 1; i < empty->count; i++) {
		uint64_t before = empty->samples[i - 1]->start_ns,
			 now = empty->samples[i]->start_ns;

		if (known(now) && now >= before)
			result->scratch[count++] = now - before;
	}
	return scratch_median(result, count);
}

static void show_idle_states(struct result *result, struct core *core)
{
	core->shown.idle_state_count = core->facts.idle_state_count;
	for (size_t i = 0; i < core->facts.idle_state_count; i++) {
		const struct idle_state *state = &core->facts.idle_states[i];

		core->idle_states[i] = (struct steady_idle_state){
			.name = state->name,
			.latency_us = state->latency_us,
			.entries = state->entries[STEADY_PHASE_WARM] +
				   state->entries[STEADY_PHASE_IDLE],
			.facts = fields_show(result, idle_state_fields, state),
		};
	}
}

static int describe_core(struct result *result, struct core *core)
{
	const struct steady_calls *empty = &core->groups[STEADY_PHASE_EMPTY];
	const struct core_facts *facts = &core->facts;

	for (int phase = CALL_PHASES; phase < PHASE_COUNT; phase++)
		if (core->groups[phase].count && describe_group(result, &core->groups[phase]))
			return -ENOMEM;
	core->shown.type = facts->type;
	core->shown.capacity = facts->capacity;
	core->shown.sibling = known(facts->sibling) ? (int)facts->sibling : -1;
	core->shown.sibling_busy =
		ratio(as_double(facts->sibling_busy_ticks), as_double(facts->sibling_ticks));
	core->shown.probe_ns = empty->count ? empty->median_ns : STEADY_UNKNOWN;
	core->shown.pair_ns = pair_ns(result, empty);
	core->shown.overflow = known(facts->overflow) ? facts->overflow : 0;
	core->shown.facts = fields_show(result, facts_fields, facts);
	show_idle_states(result, core);
	for (int phase = 0; phase < CALL_PHASES; phase++) {
		struct steady_calls *group = &core->groups[phase];

		if (group->count && summarise_group(result, core, group))
			return -ENOMEM;
		group->interrupts = facts->interrupts[phase];
	}
	return 0;
}

static struct steady_calls *group_of(struct result *result, const struct steady_sample *sample)
{
	return &result_core(result, (int)sample->cpu)->groups[sample->phase];
}

static int sort_into_groups(struct result *result)
{
	size_t count = result->shown.sample_count;
	const struct steady_sample **all = result_allocate(result, count * sizeof(void *));
	const struct steady_sample **next = all;

	if (!all)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++)
		group_of(result, steady_cores_sample(&result->shown, i))->count++;
	for (size_t i = 0; i < result->shown.core_count; i++) {
		for (int phase = 0; phase < PHASE_COUNT; phase++) {
			struct steady_calls *group = &result->cores[i]->groups[phase];

			group->samples = next;
			next += group->count;
			group->count = 0;
		}
	}
	for (size_t i = 0; i < count; i++) {
		const struct steady_sample *sample = steady_cores_sample(&result->shown, i);
		struct steady_calls *group = group_of(result, sample);

		all[group->samples - all + group->count++] = sample;
	}
	return 0;
}

int summarise(struct result *result)
{
	result->shown.facts = fields_show(result, result_fields, result);
	result->scratch = result_allocate(result, result->shown.sample_count * sizeof(uint64_t));
	if (!result->scratch || sort_into_groups(result) < 0)
		return -ENOMEM;
	for (size_t i = 0; i < result->shown.core_count; i++)
		if (describe_core(result, result->cores[i]) < 0)
			return -ENOMEM;
	return 0;
}
