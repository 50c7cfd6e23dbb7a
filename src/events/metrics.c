#include "events/metrics.h"

#include <string.h>

#define MISS_RATE(name, misses, accesses, what)              \
	{                                                    \
		name, misses, accesses, 100, "%", "of " what \
	}

static const struct metric metrics[] = {
	{ "ipc", "instructions", "cycles", 1, "", "instructions per cycle" },
	{ "ghz", "cycles", "task-clock", 1, "GHz", "over the time on a CPU" },
	{ "ghz", "cycles", "cpu-clock", 1, "GHz", "over the time on a CPU" },
	{ "cpus-used", "task-clock", "wall-time", 1, "", "CPUs in use" },
	{ "cpus-used", "cpu-clock", "wall-time", 1, "", "CPUs in use" },
	{ "frontend-stall-rate", "stalled-cycles-frontend", "cycles", 100, "%", "of cycles" },
	{ "backend-stall-rate", "stalled-cycles-backend", "cycles", 100, "%", "of cycles" },
	MISS_RATE("branch-miss-rate", "branch-misses", "branches", "branches"),
	MISS_RATE("cache-miss-rate", "cache-misses", "cache-references", "cache references"),
	MISS_RATE("l1d-load-miss-rate", "L1-dcache-load-misses", "L1-dcache-loads", "L1 loads"),
	MISS_RATE("l1d-store-miss-rate", "L1-dcache-store-misses", "L1-dcache-stores", "L1 stores"),
	MISS_RATE("l1i-miss-rate", "L1-icache-load-misses", "L1-icache-loads", "L1 fetches"),
	MISS_RATE("llc-load-miss-rate", "LLC-load-misses", "LLC-loads", "LLC loads"),
	MISS_RATE("llc-store-miss-rate", "LLC-store-misses", "LLC-stores", "LLC stores"),
	MISS_RATE("dtlb-load-miss-rate", "dTLB-load-misses", "dTLB-loads", "data TLB loads"),
	MISS_RATE("dtlb-store-miss-rate", "dTLB-store-misses", "dTLB-stores", "data TLB stores"),
	MISS_RATE("l3-miss-rate", "PAPI_L3_TCM", "PAPI_L3_TCA", "level 3 accesses"),
	MISS_RATE("branch-miss-rate", "PAPI_BR_MSP", "conditional-branches",
		  "conditional branches"),
};

static bool is(const struct event *event, const char *id)
{
	return event->id && strcmp(event->id, id) == 0;
}

/* A ratio means something only if both events watch the same modes on the same cores. */
static bool cover_same_work(const struct event *a, const struct event *b)
{
	if (a->one_core_type != b->one_core_type)
		return false;
	for (int i = 0; i < PMUS_MAX_CORE && a->one_core_type; i++)
		if (a->terms[0].codes[i].valid != b->terms[0].codes[i].valid)
			return false;
	return b->kind != EVENT_HARDWARE || a->modes == b->modes;
}

/* Prefer one in the numerator's own group, as that is counted at the same moments. */
static int find_denominator(const struct event_list *list, const struct event *numerator,
			    const char *id)
{
	int found = -1;

	for (int i = 0; i < list->count; i++) {
		if (!is(&list->events[i], id) || !cover_same_work(numerator, &list->events[i]))
			continue;
		if (list->events[i].group == numerator->group)
			return i;
		if (found < 0)
			found = i;
	}
	return found;
}

int metrics_match(const struct event_list *list, struct metric_match *matches)
{
	int count = 0;

	for (int i = 0; i < list->count; i++) {
		for (size_t row = 0; row < sizeof(metrics) / sizeof(*metrics); row++) {
			const struct metric *metric = &metrics[row];
			int denominator;

			if (!is(&list->events[i], metric->numerator))
				continue;
			denominator = find_denominator(list, &list->events[i], metric->denominator);
			if (denominator >= 0) {
				matches[count++] = (struct metric_match){ metric, i, denominator };
				break;
			}
		}
	}
	return count;
}

enum steady_status metric_compute(const struct metric *metric,
				  const struct steady_reading *numerator,
				  const struct steady_reading *denominator, double *value)
{
	enum steady_status status =
		numerator->status > denominator->status ? numerator->status : denominator->status;

	*value = 0;
	if (status == STEADY_MISSING || !denominator->value)
		return STEADY_MISSING;
	*value = metric->scale * (double)numerator->value / (double)denominator->value;
	return status;
}
