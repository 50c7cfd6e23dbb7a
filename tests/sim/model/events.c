/* The checks that perf_event_open makes, in its order. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

#define LAST_SOFTWARE_EVENT 11
#define FIRST_DEVICE_TYPE 20
#define INTEL_SLOTS 0x0400
#define INTEL_ANY_THREAD (1 << 21)

/* On an empty CPU, and without the siblings that were opened disabled. */
static bool group_is_valid(struct sim_event *added)
{
	struct sim_event *events[MAX_ON_CPU + 1];
	int count = 0;

	for_each_event (event) {
		if (event->leader != added->leader || !event->core)
			continue;
		if (event->core != added->core || count == MAX_ON_CPU)
			return false;
		if (event == event->leader || event->state > STATE_OFF)
			events[count++] = event;
	}
	events[count++] = added;
	return assign_counters(events, count, true);
}

static int check_membership(struct sim_event *event)
{
	const struct sim_event *leader = event->leader;

	if (leader->leader != leader || leader->cpu != event->cpu ||
	    leader->cpu_wide != event->cpu_wide || leader->attr.inherit != event->attr.inherit ||
	    event->attr.pinned || event->attr.exclusive)
		return -EINVAL;
	return !event->core || group_is_valid(event) ? 0 : -EINVAL;
}

/* From intel_pmu_hw_config(). */
static int check_intel(const struct sim_event *event)
{
	if (machine_is_metric(event) && event->leader->raw != INTEL_SLOTS)
		return -EINVAL;
	return (event->raw & INTEL_ANY_THREAD) && world.paranoid > 0 ? -EACCES : 0;
}

static int check(struct sim_event *event)
{
	int result = 0;

	if (event->cpu >= SIM_CPUS || event->cpu < (event->cpu_wide ? 0 : -1))
		return -EINVAL;
	if (event->attr.type >= FIRST_DEVICE_TYPE)
		result = device_decode(event);
	else if (event->attr.type != PERF_TYPE_SOFTWARE)
		result = machine_decode(event);
	else if (event->attr.config > LAST_SOFTWARE_EVENT)
		result = -ENOENT;
	if (!result && event->core && !event->core->amd)
		result = check_intel(event);
	return result || event->leader == event ? result : check_membership(event);
}

int event_open(const struct perf_event_attr *attr, int pid, int cpu, struct sim_event *leader,
	       struct sim_event **opened)
{
	struct sim_event *event = calloc(1, sizeof(*event));
	int result;

	if (!event || world.event_count == MAX_EVENTS)
		abort();
	*event = (struct sim_event){ .fd = -1,
				     .attr = *attr,
				     .cpu_wide = pid == -1,
				     .cpu = cpu,
				     .leader = leader ? leader : event,
				     .state = attr->disabled ? STATE_OFF : STATE_INACTIVE,
				     .counter = -1,
				     .place = ++world.places };
	result = check(event);
	if (result) {
		free(event);
		return result;
	}
	/* This is move_group, in perf_event_open(). Closing the member does not undo it. */
	if (event->core && !event->leader->core)
		event->leader->moved_to = event->core;
	*opened = world.events[world.event_count++] = event;
	if (event->state == STATE_INACTIVE && event->leader->state >= STATE_INACTIVE)
		schedule_all();
	return 0;
}

/* The siblings of a leader that goes become groups of their own. */
void event_close(struct sim_event *closed)
{
	int kept = 0;

	schedule_take_off(closed);
	for (int i = 0; i < world.event_count; i++) {
		struct sim_event *event = world.events[i];

		if (event->leader == closed)
			event->leader = event;
		if (event != closed)
			world.events[kept++] = event;
	}
	world.event_count = kept;
	free(closed);
}
