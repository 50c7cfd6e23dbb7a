#include "events/encode.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdio.h>

#define SEE_LIST "choose another event from `steadycount list`"

int encode_refuse(struct event *event, const char *cause, const char *remedy, const char *format,
		  ...)
{
	va_list arguments;
	int length;

	event->term_count = 0;
	event->cause = cause;
	event->remedy = remedy ? remedy : SEE_LIST;
	va_start(arguments, format);
	length = vasprintf(&event->detail, format, arguments);
	va_end(arguments);
	if (length < 0)
		event->detail = NULL;
	return length < 0 ? -ENOMEM : 0;
}

int encode_no_pmu(struct event *event)
{
	return encode_refuse(event, "no-pmu",
			     "use a machine or a virtual machine that exposes hardware counters",
			     "this machine has no hardware counters");
}

int encode_no_cpus(struct event *event, const struct pmu *pmu)
{
	return encode_refuse(event, "unsupported-event", "name another kind of core, or none",
			     "none of the cores of %s is online", pmu->name);
}

/* A sum is counted on a PMU whole or not at all. */
static bool keep_if_complete(struct event *event, int index)
{
	const struct pmu *pmu = &pmus_core()->pmus[index];
	bool complete = true;

	for (int i = 0; i < event->term_count; i++) {
		const struct event_code *code = &event->terms[i].codes[index];

		if (!code->valid || (code->type == pmu->type && pmu_lacks(pmu, code->config)))
			complete = false;
	}
	for (int i = 0; i < event->term_count; i++)
		event->terms[i].codes[index].valid = complete;
	return complete;
}

static bool is_for_sampling(const struct event *event)
{
	for (int i = 0; i < pmus_core()->count; i++)
		if (counter_is_for_sampling(&event->terms[0].codes[i], i))
			return true;
	return false;
}

int encode_finish(struct event *event, int only)
{
	const struct core_pmus *core = pmus_core();
	int term_count = event->term_count, kept = 0, lacking = -1, result;

	if (!core->count)
		return encode_no_pmu(event);
	if (is_for_sampling(event))
		return encode_refuse(event, "unsupported-event", "count `loads` or `stores`",
				     "%s is only for sampling; counted, it would read a false 0",
				     event->name);
	event->one_core_type = only != EVERY_CORE_PMU && core->count > 1;
	if (event->one_core_type)
		event->flow = EVENT_FLOW_NONE;
	for (int i = 0; i < core->count; i++) {
		if (only != EVERY_CORE_PMU && i != only)
			continue;
		if (keep_if_complete(event, i))
			kept++;
		else
			lacking = i;
	}
	if (lacking < 0)
		return 0;
	result = encode_refuse(event, "unsupported-event",
			       kept ? "pin the work to a kind of core that has the event" : NULL,
			       "the PMU %s has no counter for %s", core->pmus[lacking].name,
			       event->name);
	event->term_count = kept ? term_count : 0;
	return result;
}

/* As in the kernel, a code that Intel's cores do not share is taken to be the big cores'. */
int encode_finish_raw(struct event *event)
{
	struct event_code *codes = event->terms[0].codes;
	int big = pmus_core_index(PERF_TYPE_RAW), first = 0;

	while (first < PMUS_MAX_CORE - 1 && !codes[first].valid)
		first++;
	if (counter_is_common(codes[first].config))
		return encode_finish(event, EVERY_CORE_PMU);
	if (big < 0)
		return encode_refuse(
			event, "unsupported-event", "name a PMU, as in PMU/event=0xc1/",
			"%s can mean something else on each kind of core", event->name);
	for (int i = 0; i < PMUS_MAX_CORE; i++)
		codes[i].valid &= i == big;
	return encode_finish(event, EVERY_CORE_PMU);
}

static void add_term(struct event *event, const struct pmu_counter *counter, bool subtract,
		     int only)
{
	struct event_term *term = &event->terms[event->term_count++];

	term->subtract = subtract;
	term->id = counter->id;
	for (int i = 0; i < pmus_core()->count; i++)
		if (only == EVERY_CORE_PMU || i == only)
			term->codes[i] = counter_encode(counter, i);
}

static bool is_time(const struct named_event *named)
{
	return named->section == CATALOGUE_SOFTWARE &&
	       (!named->first || named->first->config == PERF_COUNT_SW_TASK_CLOCK ||
		named->first->config == PERF_COUNT_SW_CPU_CLOCK);
}

static enum event_flow flow_of(const struct pmu_counter *counter)
{
	return counter && counter->id ? names_flow(names_find(counter->id)) : EVENT_FLOW_NONE;
}

/* The translator can count a sum or difference of two events that it counts. */
static void take_flows(struct event *event, const struct named_event *named)
{
	event->flow = names_flow(named);
	event->flow_plus = flow_of(named->plus[0]);
	event->flow_minus = flow_of(named->minus);
	if (event->flow_plus != EVENT_FLOW_NONE || event->flow_minus != EVENT_FLOW_NONE)
		event->flow = flow_of(named->first);
}

int encode_named(struct event *event, const struct named_event *named, int only)
{
	event->id = named->name;
	event->unit = is_time(named) ? "ns" : "";
	event->kind = names_kind(named);
	take_flows(event, named);
	if (event->kind == EVENT_SOFTWARE)
		event->terms[event->term_count++].codes[0] = (struct event_code){
			.valid = true, .type = PERF_TYPE_SOFTWARE, .config = named->first->config
		};
	if (event->kind != EVENT_HARDWARE)
		return 0;
	if (!named->first)
		return encode_refuse(event, "unsupported-event",
				     "count it in user mode, with the translator",
				     "only the translator counts %s", named->name);
	add_term(event, named->first, false, only);
	for (int i = 0; i < EVENT_MAX_TERMS - 1 && named->plus[i]; i++)
		add_term(event, named->plus[i], false, only);
	if (named->plus_on_intel && pmus_core()->pmus[0].vendor == PMU_INTEL)
		add_term(event, named->plus_on_intel, false, only);
	if (named->minus)
		add_term(event, named->minus, true, only);
	return encode_finish(event, only);
}
