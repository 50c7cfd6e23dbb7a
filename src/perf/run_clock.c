/*
 * A run clock is a software event whose running time says how long hardware events should have run.
 *
 * Before Linux 6.2, a task has one context for software events and one for hardware events. Each
 * keeps its own time, and the two part a little at every switch, fork and exit. When a hardware
 * event joins a software leader, perf_event_open moves that leader into the hardware context, where
 * it stays. So a member is added and closed again, and the clock then agrees to the nanosecond.
 */
#include <string.h>

#include "perf/counters.h"

/* A leader that was moved waits for counters like a hardware event, unless it is pinned. */
static int open_moved(struct copy *clock, const struct group *hardware, int pmu,
		      const struct place *place)
{
	struct group pinned = group_of_time;
	int result;

	pinned.counters[0].flags = EVENT_PINNED;
	result = copy_open(clock, &pinned, 0, place);
	if (!result)
		copy_add_briefly(clock, hardware, pmu, place);
	return result;
}

static bool runs_here_when_moved(const struct group *hardware, int pmu)
{
	struct copy clock;
	bool runs;

	if (open_moved(&clock, hardware, pmu, &(struct place){ .cpu = -1 }))
		return false;
	copy_enable(&clock, true);
	host_spin(1);
	runs = copy_read(&clock, &clock.last) == 0 && clock.last.running;
	copy_close(&clock);
	return runs;
}

bool run_clock_must_move(const struct group *hardware)
{
	char release[64];

	if (host_text(release, sizeof(release), "/proc/sys/kernel/osrelease") <= 0 ||
	    strverscmp(release, "6.2") >= 0)
		return false;
	/* Where a vendor has backported the single context, a move ties it to one kind of core. */
	for (int pmu = 0; pmus_core()->count > 1 && pmu < pmus_core()->count; pmu++)
		if (!runs_here_when_moved(hardware, pmu))
			return false;
	return true;
}

int run_clock_open(const struct counters *counters, struct target_part *part)
{
	const struct group *hardware = counters->list->groups,
			   *end = hardware + counters->list->count;
	int pmu = part->place.cpu < 0 ? 0 : part->pmu;

	while (pmu >= 0 && hardware < end &&
	       (hardware->kind != EVENT_HARDWARE || !group_size_on(hardware, pmu)))
		hardware++;
	if (!counters->moves_run_clock || pmu < 0 || hardware == end)
		return copy_open(part->run_clock, &group_of_time, 0, &part->place);
	return open_moved(part->run_clock, hardware, pmu, &part->place);
}
