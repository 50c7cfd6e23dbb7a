/* Which groups are on each CPU, and what they count as time passes. */
#include <stddef.h>
#include <sys/param.h>

#include "model.h"

#define DEAD_SLOWDOWN 1024

/* The hardware events that hold counters on one CPU. */
struct occupancy {
	struct sim_event *events[MAX_ON_CPU];
	int count;
	bool exclusive;
};

void page_update(struct sim_event *event)
{
	struct perf_event_mmap_page *page = event->page;
	bool on_counter = event->core && event->state == STATE_ACTIVE;

	if (!page)
		return;
	page->lock += 2;
	page->time_enabled = event->enabled;
	page->time_running = event->running;
	page->index = 0;
	page->offset = (int64_t)(event->count_1024 / 1024);
	if (!on_counter)
		return;
	page->index =
		1 + (event->counter < FIXED ? event->counter : 1 << 30 | (event->counter - FIXED));
	/* The counter starts far below zero, so a reader must extend its sign. */
	page->offset += (1LL << (COUNTER_BITS - 1)) - 1;
}

static bool follows_the_work(const struct sim_event *event)
{
	return !world.asleep && (!world.in_child || event->attr.inherit);
}

static bool is_present_on(const struct sim_event *event, int cpu)
{
	if (event->cpu >= 0 && event->cpu != cpu)
		return false;
	return event->cpu_wide || (world.cpu == cpu && follows_the_work(event));
}

static const struct core_model *core_of_group(const struct sim_event *leader)
{
	for_each_event (event)
		if (event->leader == leader && event->core)
			return event->core;
	return NULL;
}

static bool can_run_on(const struct sim_event *leader, int cpu)
{
	const struct core_model *core;

	if (leader->leader != leader || leader->state < STATE_INACTIVE ||
	    !is_present_on(leader, cpu))
		return false;
	core = core_of_group(leader);
	/* With one context, visit_groups_merge() passes over all that was moved to another PMU. */
	if (!core && !(world.kernel_quirks & SIM_TWO_CONTEXTS))
		core = leader->moved_to;
	return !core || (core->cpus >> cpu & 1);
}

static bool put_on(struct sim_event *leader, struct occupancy *occupancy)
{
	struct occupancy with = *occupancy;

	for_each_event (event) {
		if (event->leader != leader || !event->core || event->state < STATE_INACTIVE)
			continue;
		if (with.count == MAX_ON_CPU)
			return false;
		with.events[with.count++] = event;
	}
	if (with.count > occupancy->count) {
		if (occupancy->exclusive || (leader->attr.exclusive && occupancy->count) ||
		    !assign_counters(with.events, with.count, false))
			return false;
		with.exclusive = leader->attr.exclusive;
	}
	*occupancy = with;
	for_each_event (event)
		if (event->leader == leader && event->state == STATE_INACTIVE)
			event->state = STATE_ACTIVE;
	return true;
}

static struct sim_event *next_in_list(int cpu, bool cpu_wide, bool pinned, uint64_t after)
{
	struct sim_event *next = NULL;

	for_each_event (event)
		if (event->cpu_wide == cpu_wide && event->attr.pinned == pinned &&
		    event->place > after && (!next || event->place < next->place) &&
		    can_run_on(event, cpu))
			next = event;
	return next;
}

/* The first failure ends the list for hardware groups, even if a later one would fit. */
static void schedule_list(int cpu, bool cpu_wide, bool pinned, struct occupancy *occupancy)
{
	bool failed = false;

	for (struct sim_event *leader = next_in_list(cpu, cpu_wide, pinned, 0); leader;
	     leader = next_in_list(cpu, cpu_wide, pinned, leader->place)) {
		/* group_can_go_on() no longer takes a leader that was moved for a software event.
		 */
		if (!(failed && (core_of_group(leader) || leader->moved_to)) &&
		    put_on(leader, occupancy))
			continue;
		failed = true;
		leader->left_off = !pinned;
		if (pinned)
			leader->state = STATE_ERROR;
	}
}

void schedule_all(void)
{
	bool was_active[MAX_EVENTS];

	for (int i = 0; i < world.event_count; i++) {
		was_active[i] = world.events[i]->state == STATE_ACTIVE;
		world.events[i]->left_off = false;
		world.events[i]->state = MIN(world.events[i]->state, STATE_INACTIVE);
	}
	for (int cpu = 0; cpu < SIM_CPUS; cpu++) {
		struct occupancy occupancy = { .count = 0 };

		schedule_list(cpu, true, true, &occupancy);
		schedule_list(cpu, false, true, &occupancy);
		schedule_list(cpu, true, false, &occupancy);
		schedule_list(cpu, false, false, &occupancy);
	}
	/* The page of an event that stays off its counter goes stale. */
	for (int i = 0; i < world.event_count; i++)
		if (was_active[i] || world.events[i]->state == STATE_ACTIVE)
			page_update(world.events[i]);
}

/* The counters that this frees stay idle until the next tick or switch. */
void schedule_take_off(struct sim_event *target)
{
	for_each_event (event) {
		if ((event == target || event->leader == target) && event->state == STATE_ACTIVE) {
			event->state = STATE_INACTIVE;
			page_update(event);
		}
	}
}

/* The first flexible group that runs, or else the first of all, moves to the back. */
static bool rotate(int cpu, bool cpu_wide)
{
	struct sim_event *first = NULL;
	bool any_left_off = false;

	for (struct sim_event *leader = next_in_list(cpu, cpu_wide, false, 0); leader;
	     leader = next_in_list(cpu, cpu_wide, false, leader->place)) {
		any_left_off |= leader->left_off;
		if (core_of_group(leader) &&
		    (!first || (first->state != STATE_ACTIVE && leader->state == STATE_ACTIVE)))
			first = leader;
	}
	if (any_left_off && first)
		first->place = ++world.places;
	return any_left_off;
}

static void tick(void)
{
	bool rotated = rotate(world.cpu, false);

	for (int cpu = 0; cpu < SIM_CPUS; cpu++)
		rotated |= rotate(cpu, true);
	if (rotated)
		schedule_all();
}

/* In KVM, reprogram_counter() leaves a counter still if pmc_event_is_allowed() refuses it. */
static bool host_allows(const struct sim_event *event)
{
	const uint64_t *allowed = world.allowed;

	while (allowed && *allowed && *allowed != event->raw)
		allowed++;
	return !allowed || *allowed;
}

static uint64_t increase(const struct sim_event *event, uint64_t ns, bool user)
{
	unsigned percent = event->raw == world.miscounted ? world.miscount_percent : 100;

	if (event->device)
		return event->device->rate * ns;
	if (!event->core)
		return event->attr.config <= PERF_COUNT_SW_TASK_CLOCK ? 1024 * ns : 0;
	if (world.asleep || !host_allows(event) || (event->cpu >= 0 && event->cpu != world.cpu) ||
	    (user ? event->attr.exclude_user : event->attr.exclude_kernel))
		return 0;
	return machine_rate(event) * ns * percent / 100 / (world.machine->dead ? DEAD_SLOWDOWN : 1);
}

static void pass_time(uint64_t ns, bool user)
{
	world.now += ns;
	world.thread_time += world.asleep ? 0 : ns;
	for_each_event (event) {
		if (MIN(event->state, event->leader->state) < STATE_INACTIVE ||
		    (!event->cpu_wide && !follows_the_work(event)))
			continue;
		event->enabled += ns;
		event->idle_ns = event->state == STATE_ACTIVE ? 0 : event->idle_ns + ns;
		if (event->state == STATE_ACTIVE) {
			event->running += ns;
			event->count_1024 += increase(event, ns, user);
		}
	}
}

void schedule_advance(uint64_t ns, bool user)
{
	while (ns) {
		uint64_t step = MIN(ns, SIM_TICK_NS - world.now % SIM_TICK_NS);

		pass_time(step, user);
		ns -= step;
		if (world.now % SIM_TICK_NS == 0)
			tick();
	}
}
