/* Telling counters that were stopped from outside, which leaves their times equal. */
#include <sys/resource.h>

#include "perf/counters.h"

#define ANCHOR_AGE_NS 100000
/* The scheduler charges a thread for each switch to it, before its counters are running. */
#define SWITCH_ALLOWANCE_NS 200000
#define BASE_ALLOWANCE_NS 20000

static uint64_t switches_so_far(void)
{
	struct rusage usage = { 0 };

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw + usage.ru_nivcsw;
}

/* It takes two system calls, so regions that follow closely share one anchor. */
void frozen_anchor(struct counters *counters)
{
	struct anchor *anchor = &counters->anchor;
	uint64_t now = host_clock_ns(CLOCK_MONOTONIC);

	if (anchor->at && now - anchor->at < ANCHOR_AGE_NS)
		return;
	anchor->at = now;
	anchor->switches = switches_so_far();
	anchor->cpu_ns = host_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

/* Whether the enabled time of @copy, which should be running, is where its last sample left it. */
static bool stands_still(const struct copy *copy)
{
	struct sample sample;

	host_spin(100);
	return copy_read(copy, &sample) || sample.enabled == copy->last.enabled;
}

/* Whether the thread ran for longer than @enabled_ns between the times @since and @now. */
static bool ran_longer(const struct anchor *anchor, uint64_t since, uint64_t now,
		       uint64_t enabled_ns)
{
	uint64_t cpu_ns = host_clock_ns(CLOCK_THREAD_CPUTIME_ID) - anchor->cpu_ns;
	uint64_t outside_ns = since - anchor->at + host_clock_ns(CLOCK_MONOTONIC) - now;

	return cpu_ns > enabled_ns + enabled_ns / 100 + outside_ns + BASE_ALLOWANCE_NS +
				(switches_so_far() - anchor->switches) * SWITCH_ALLOWANCE_NS;
}

void frozen_check_thread(struct counters *counters, uint64_t now, uint64_t enabled_ns)
{
	struct station *station = &counters->stations[0];
	uint64_t since = station->sampled_at;

	/* Most regions never leave the CPU, and then the wall clock is proof enough. */
	if ((enabled_ns < now - since || counters->target.place.threads) &&
	    (stands_still(&station->cells[0].copies[0]) ||
	     ran_longer(&counters->anchor, since, now, enabled_ns)))
		counters_gap(counters, NULL, &cause_disabled);
	if (counters->running) {
		frozen_anchor(counters);
		station->sampled_at = host_clock_ns(CLOCK_MONOTONIC);
	}
}

bool frozen_check_cpu(struct station *station)
{
	struct copy *sentinel = &station->sentinel;
	uint64_t before = sentinel->last.enabled;
	uint64_t elapsed_ns = host_clock_ns(CLOCK_MONOTONIC) - station->sampled_at;

	if (copy_read(sentinel, &sentinel->last))
		return true;
	station->sampled_at = host_clock_ns(CLOCK_MONOTONIC);
	/* The two clocks drift apart, so a shortfall is only grounds for a second look. */
	return sentinel->last.enabled - before < elapsed_ns && stands_still(sentinel);
}
