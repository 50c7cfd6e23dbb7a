/* Telling counters that were stopped from outside, which leaves their times equal. */
#include <unistd.h>

#include "perf/counters.h"

#define RESET_AGE_NS 100000

/* Return: whether a prctl has enabled the counters since the last call, as it must to end a gap. */
static bool reset_detector(struct counters *counters)
{
	struct copy *prctl_detector = &counters->prctl_detector;
	uint64_t before = prctl_detector->last.enabled;

	if (!prctl_detector->count || copy_read(prctl_detector, &prctl_detector->last) ||
	    prctl_detector->last.enabled == before)
		return false;
	copy_enable(prctl_detector, false);
	copy_read(prctl_detector, &prctl_detector->last);
	if (counters->mapped)
		counters->detector_lock = counters->detector_page.pages[0]->lock;
	return true;
}

/* It takes a system call, so regions that follow closely share one. */
void frozen_arm_thread(struct counters *counters)
{
	uint64_t now = host_clock_ns(CLOCK_MONOTONIC);

	if (now - counters->armed_at < RESET_AGE_NS)
		return;
	counters->armed_at = now;
	reset_detector(counters);
}

/* Whether the enabled time of @copy, which should be running, is where its last sample left it. */
static bool stands_still(const struct copy *copy)
{
	struct sample sample;

	host_spin(40);
	return copy_read(copy, &sample) || sample.enabled == copy->last.enabled;
}

void frozen_check_thread(struct counters *counters, uint64_t now, uint64_t enabled_ns)
{
	struct target_part *part = &counters->parts[0];
	uint64_t since = part->sampled_at;

	/* Most regions never leave the CPU, and then the wall clock is proof enough. */
	if ((enabled_ns < now - since || counters->target.place.threads) &&
	    (reset_detector(counters) || stands_still(&part->instances[0].copies[0])))
		counters_gap(counters, NULL, &cause_disabled);
	if (counters->running)
		part->sampled_at = host_clock_ns(CLOCK_MONOTONIC);
}

/* Of the threads of a process, only the caller is sure to be running. */
static bool caller_stands_still(const struct counters *counters)
{
	int first = target_find_thread(&counters->threads, gettid()) * counters->cpu_count;
	struct copy now;

	if (first < 0 || !counters->parts[first].open)
		return false;
	now = counters->parts[first].instances[0].copies[0];
	return copy_read(&now, &now.last) || stands_still(&now);
}

void frozen_arm_process(struct counters *counters)
{
	reset_detector(counters);
	if (!caller_stands_still(counters))
		return;
	for (int i = 0; i < counters->part_count; i++)
		for (int j = 0; j < counters->list->count; j++)
			if (counters->list->groups[j].kind == EVENT_SOFTWARE)
				copy_enable(counters->parts[i].instances[j].copies, true);
}

void frozen_check_process(struct counters *counters)
{
	if (reset_detector(counters) || caller_stands_still(counters))
		counters_gap(counters, NULL, &cause_disabled);
}

bool frozen_check_cpu(struct target_part *part)
{
	struct copy *online_clock = part->online_clock;
	uint64_t before = online_clock->last.enabled;
	uint64_t elapsed_ns = host_clock_ns(CLOCK_MONOTONIC) - part->sampled_at;

	if (copy_read(online_clock, &online_clock->last))
		return true;
	part->sampled_at = host_clock_ns(CLOCK_MONOTONIC);
	/* The two clocks drift apart, so a shortfall is only grounds for a second look. */
	return online_clock->last.enabled - before < elapsed_ns && stands_still(online_clock);
}
