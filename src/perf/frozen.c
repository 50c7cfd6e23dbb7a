/* Telling counters that were stopped from outside, which leaves their times equal. */
#include <unistd.h>

#include "perf/counters.h"

/* Return: whether a prctl has enabled the counters since the last call, as it must to end a gap. */
static bool reset_detector(struct counters *counters)
{
	struct copy *prctl_detector = &counters->prctl_detector;
	const struct userpages *page = &counters->detector_page;
	uint64_t before = prctl_detector->last.enabled;

	if (page->count && page->pages[0]->lock == counters->detector_lock)
		return false;
	if (!prctl_detector->count || copy_read(prctl_detector, &prctl_detector->last) ||
	    prctl_detector->last.enabled == before)
		return false;
	copy_enable(prctl_detector, false);
	copy_read(prctl_detector, &prctl_detector->last);
	if (page->count)
		counters->detector_lock = page->pages[0]->lock;
	return true;
}

void frozen_arm_thread(struct counters *counters)
{
	reset_detector(counters);
}

/* Whether the enabled time of @copy, which should be running, is where its last sample left it. */
static bool stands_still(const struct copy *copy)
{
	struct sample sample;

	host_spin(40);
	return copy_read(copy, &sample) || sample.enabled == copy->last.enabled;
}

/* The wall clock cannot replace the second read: a gap can hide in the time that a read takes. */
void frozen_check_thread(struct counters *counters)
{
	if (reset_detector(counters) || stands_still(counters->parts[0].instances[0].copies))
		counters_gap(counters, NULL, &cause_disabled);
}

static bool part_advances(const struct target_part *part)
{
	struct copy now = part->instances[0].copies[0];

	return part->open && !copy_read(&now, &now.last) && !stands_still(&now);
}

/*
 * Of the threads of a process, only the caller is sure to be running. If it is younger than the
 * set, its time is added to that of one of the others.
 */
static bool caller_stands_still(const struct counters *counters)
{
	int own = target_find_thread(&counters->threads, gettid()) * counters->cpu_count;

	if (own >= 0)
		return !part_advances(&counters->parts[own]);
	for (int i = 0; i < counters->part_count; i += counters->cpu_count)
		if (part_advances(&counters->parts[i]))
			return false;
	return !counters->raced;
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
