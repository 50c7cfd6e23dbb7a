/* Telling counters that were stopped from outside, which leaves their times equal. */
#include <unistd.h>

#include "perf/counters.h"

#define RESET_AGE_NS 100000

/* Return: whether a prctl has enabled the counters since the last call, as it must to end a gap. */
static bool reset_tripwire(struct counters *counters)
{
	struct copy *tripwire = &counters->tripwire;
	uint64_t before = tripwire->last.enabled;

	if (!tripwire->count || copy_read(tripwire, &tripwire->last) ||
	    tripwire->last.enabled == before)
		return false;
	copy_enable(tripwire, false);
	copy_read(tripwire, &tripwire->last);
	if (counters->mapped)
		counters->tripwire_lock = counters->tripwire_page.pages[0]->lock;
	return true;
}

/* It takes a system call, so regions that follow closely share one. */
void frozen_arm_thread(struct counters *counters)
{
	uint64_t now = host_clock_ns(CLOCK_MONOTONIC);

	if (now - counters->armed_at < RESET_AGE_NS)
		return;
	counters->armed_at = now;
	reset_tripwire(counters);
}

/* Whether the enabled time of @copy, which should be running, is where its last sample left it. */
static bool stands_still(const struct copy *copy)
{
	struct sample sample;

	host_spin(100);
	return copy_read(copy, &sample) || sample.enabled == copy->last.enabled;
}

void frozen_check_thread(struct counters *counters, uint64_t now, uint64_t enabled_ns)
{
	struct station *station = &counters->stations[0];
	uint64_t since = station->sampled_at;

	/* Most regions never leave the CPU, and then the wall clock is proof enough. */
	if ((enabled_ns < now - since || counters->target.place.threads) &&
	    (reset_tripwire(counters) || stands_still(&station->cells[0].copies[0])))
		counters_gap(counters, NULL, &cause_disabled);
	if (counters->running)
		station->sampled_at = host_clock_ns(CLOCK_MONOTONIC);
}

/* Of the threads of a process, only the caller is sure to be running. */
static bool caller_stands_still(const struct counters *counters)
{
	int first = target_find_thread(&counters->threads, gettid()) * counters->cpu_count;
	struct copy now;

	if (first < 0 || !counters->stations[first].open)
		return false;
	now = counters->stations[first].cells[0].copies[0];
	return copy_read(&now, &now.last) || stands_still(&now);
}

void frozen_arm_process(struct counters *counters)
{
	reset_tripwire(counters);
	if (!caller_stands_still(counters))
		return;
	for (int i = 0; i < counters->station_count; i++)
		for (int j = 0; j < counters->list->count; j++)
			if (counters->list->groups[j].kind == EVENT_SOFTWARE)
				copy_enable(counters->stations[i].cells[j].copies, true);
}

void frozen_check_process(struct counters *counters)
{
	if (reset_tripwire(counters) || caller_stands_still(counters))
		counters_gap(counters, NULL, &cause_disabled);
}

bool frozen_check_cpu(struct station *station)
{
	struct copy *sentinel = station->sentinel;
	uint64_t before = sentinel->last.enabled;
	uint64_t elapsed_ns = host_clock_ns(CLOCK_MONOTONIC) - station->sampled_at;

	if (copy_read(sentinel, &sentinel->last))
		return true;
	station->sampled_at = host_clock_ns(CLOCK_MONOTONIC);
	/* The two clocks drift apart, so a shortfall is only grounds for a second look. */
	return sentinel->last.enabled - before < elapsed_ns && stands_still(sentinel);
}
