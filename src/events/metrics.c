#include "events/metrics.h"

#include <string.h>

#define FILTERS (EVENT_GUEST_ONLY | EVENT_HOST_ONLY | EVENT_NOT_IDLE)

/* clang-format off */
#define SHARE(name, part, whole) { name, part, whole, 100, "%", 0 }

static const struct metric metrics[] = {
	{ "ipc", "instructions", "cycles", 1, "", 0 },
	/* The clocks run in both modes, so cycles of user mode alone do not give the clock rate. */
	{ "ghz", "cycles", "task-clock", 1, "GHz", EVENT_BOTH_MODES },
	{ "ghz", "cycles", "cpu-clock", 1, "GHz", EVENT_BOTH_MODES },
	{ "user-ghz", "cycles", "task-clock", 1, "GHz", EVENT_USER },
	{ "user-ghz", "cycles", "cpu-clock", 1, "GHz", EVENT_USER },
	{ "cpus-used", "task-clock", "wall-time", 1, "", 0 },
	{ "cpus-used", "cpu-clock", "wall-time", 1, "", 0 },
	SHARE("frontend-stall-rate", "stalled-cycles-frontend", "cycles"),
	SHARE("backend-stall-rate", "stalled-cycles-backend", "cycles"),
	SHARE("branch-miss-rate", "branch-misses", "branches"),
	SHARE("branch-miss-rate", "PAPI_BR_MSP", "conditional-branches"),
	SHARE("cache-miss-rate", "cache-misses", "cache-references"),
	SHARE("l1d-load-miss-rate", "L1-dcache-load-misses", "L1-dcache-loads"),
	SHARE("l1d-store-miss-rate", "L1-dcache-store-misses", "L1-dcache-stores"),
	SHARE("l1i-miss-rate", "L1-icache-load-misses", "L1-icache-loads"),
	SHARE("llc-load-miss-rate", "LLC-load-misses", "LLC-loads"),
	SHARE("llc-store-miss-rate", "LLC-store-misses", "LLC-stores"),
	SHARE("dtlb-load-miss-rate", "dTLB-load-misses", "dTLB-loads"),
	SHARE("dtlb-store-miss-rate", "dTLB-store-misses", "dTLB-stores"),
	SHARE("l3-miss-rate", "PAPI_L3_TCM", "PAPI_L3_TCA"),
};
/* clang-format on */

static bool is(const struct event *event, const char *id)
{
	return event->id && strcmp(event->id, id) == 0;
}

/* A ratio means something only if both events watch the same modes on the same cores. */
static bool cover_same_work(const struct event *a, const struct event *b)
{
	if (a->one_core_type != b->one_core_type || ((a->flags ^ b->flags) & FILTERS))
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

			if (!is(&list->events[i], metric->numerator) ||
			    (metric->modes &&
			     metric->modes != (list->events[i].modes & EVENT_BOTH_MODES)))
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
