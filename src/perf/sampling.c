/*
 * From the kernel's running totals to tallies. Nothing is ever reset in the kernel.
 *
 * Copies are switched and read one after another, so their times differ. The one that says how long
 * a group should have run (the run clock, or else its last copy) is enabled last, and disabled and
 * read first. Its time then lies inside the others', and any excess over their sum is a real loss.
 */
#include <errno.h>
#include <string.h>

#include "perf/counters.h"

/* What the copies of an instance, or a run clock, gained in one sample. */
struct gain {
	uint64_t enabled_ns, running_ns;
	const struct cause *gap;
};

static bool has_turn(const struct counters *counters, int index)
{
	enum event_kind kind = counters->list->groups[index].kind;

	return kind == EVENT_DEVICE || (kind == EVENT_HARDWARE &&
					(!counters->target.take_turns || index == counters->turn));
}

static void switch_instance(const struct group_instance *instance, bool on)
{
	for (int i = 0; i < instance->copy_count; i++)
		copy_enable(&instance->copies[on ? i : instance->copy_count - 1 - i], on);
}

static void switch_part(const struct counters *counters, const struct target_part *part, bool on)
{
	int count = counters->list->count;

	if (!on && part->run_clock)
		copy_enable(part->run_clock, false);
	for (int i = 0; i < count; i++) {
		int index = on ? i : count - 1 - i;

		if (has_turn(counters, index))
			switch_instance(&part->instances[index], on);
	}
	if (on && part->run_clock)
		copy_enable(part->run_clock, true);
}

/* Return: NULL, or why some of the count was lost. @sample is the last one if none can be had. */
static const struct cause *read_copy(const struct copy *copy, bool running, struct sample *sample)
{
	int result = copy_read(copy, sample);
	const struct cause *gap = result == -EBUSY ? &cause_taken : &cause_unreadable;

	if (!result)
		return NULL;
	if (result == -EBUSY) {
		/* Only an enable takes a pinned group out of its error state. */
		copy_enable(copy, true);
		if (!running)
			copy_enable(copy, false);
		result = copy_read(copy, sample);
	}
	if (result) {
		*sample = copy->last;
		sample->count = 0;
	}
	return gap;
}

static void keep_sample(struct copy *copy, const struct sample *sample)
{
	copy->last.enabled = sample->enabled;
	copy->last.running = sample->running;
	for (int i = 0; i < copy->count; i++)
		copy->last.values[i] = sample->values[i];
}

/* Read the copies of @instance, and add what they counted to its raw tallies and to @counts. */
static struct gain read_instance(const struct group *group, const struct group_instance *instance,
				 bool running, uint64_t *counts)
{
	struct gain gain = { 0 };

	for (int i = instance->copy_count - 1; i >= 0; i--) {
		struct copy *copy = &instance->copies[i];
		const struct cause *gap;
		struct sample now;

		if (!copy->count)
			continue;
		gap = read_copy(copy, running, &now);
		if (copy->stale) {
			keep_sample(copy, &now);
			copy->stale = !now.count;
			gap = &cause_taken;
		}
		gain.gap = gap ? gap : gain.gap;
		/* Kinds of core share out the time, but devices all count at once. */
		if (i == instance->copy_count - 1 || group->device_count)
			gain.enabled_ns += now.enabled - copy->last.enabled;
		gain.running_ns += now.running - copy->last.running;
		for (int j = 0; j < copy->count; j++) {
			unsigned scale = group->counters[copy->members[j]].codes[copy->pmu].scale;
			uint64_t count = (now.values[j] - copy->last.values[j]) * (scale ?: 1);

			counts[copy->members[j]] += count;
			instance->tallies[copy->members[j]].raw[copy->pmu] += count;
		}
		keep_sample(copy, &now);
	}
	return gain;
}

/* Return: the time that an instance newly lost, given that it should have run for @elapsed_ns. */
static uint64_t settle(struct group_instance *instance, uint64_t elapsed_ns, uint64_t running_ns)
{
	int64_t balance = instance->balance_ns + (int64_t)(elapsed_ns - running_ns);

	instance->balance_ns = balance < 0 ? balance : 0;
	return balance < 0 ? 0 : balance;
}

/* Return: how long a group should have run in @part, since the last sample. */
static uint64_t time_due(const struct target_part *part, const struct group *group,
			 const struct gain *gain, const struct gain *run_clock)
{
	bool follows_task =
		group->kind == EVENT_HARDWARE || (part->place.cpu >= 0 && !group->device_count);

	return part->run_clock && follows_task ? run_clock->running_ns : gain->enabled_ns;
}

static bool is_absent(const struct group *group, const struct target_part *part, int member)
{
	return group->kind == EVENT_HARDWARE && part->place.cpu >= 0 &&
	       (part->pmu < 0 || !group->counters[member].codes[part->pmu].valid);
}

static void sample_instance(const struct counters *counters, const struct target_part *part,
			    int index, const struct gain *run_clock)
{
	const struct group *group = &counters->list->groups[index];
	struct group_instance *instance = &part->instances[index];
	uint64_t counts[GROUP_MAX], lost_ns = 0;
	struct gain gain;

	memset(counts, 0, group->count * sizeof(counts[0]));
	gain = read_instance(group, instance, counters->running, counts);
	if (group->kind == EVENT_HARDWARE && run_clock->gap)
		gain.gap = run_clock->gap;
	if (group->kind != EVENT_SOFTWARE && (instance->copies[0].count || gain.enabled_ns))
		lost_ns =
			settle(instance, time_due(part, group, &gain, run_clock), gain.running_ns);
	/* A pinned group does not take turns: what it misses is no fair sample of the whole. */
	if (lost_ns && group_is_pinned(group))
		gain.gap = &cause_taken;
	instance->pending_ns += gain.running_ns + (gain.gap ? 0 : lost_ns);
	for (int i = 0; i < group->count; i++) {
		struct tally *tally = &instance->tallies[i];

		if (is_absent(group, part, i)) {
			/* On a whole CPU that has no PMU, work is always missed. */
			bool missed =
				run_clock->running_ns || (part->online_clock && part->pmu < 0);

			if (missed && !group->counters[i].one_core_type) {
				tally->expected_ns += run_clock->running_ns;
				tally_gap(tally, &cause_core_type);
			}
			continue;
		}
		if (group_member_is_clock(group, i))
			counts[i] = gain.running_ns;
		/* Only the new count is scaled, so the past is never revised downward. */
		tally->value += tally_scale(counts[i], instance->pending_ns, gain.running_ns);
		tally->expected_ns += gain.running_ns + lost_ns;
		tally->running_ns += gain.running_ns;
		if (gain.gap)
			tally_gap(tally, gain.gap);
	}
	if (gain.running_ns)
		instance->pending_ns = 0;
}

static struct gain read_clock(struct copy *clock, bool running)
{
	struct gain gain = { 0 };
	struct sample now;

	if (!clock)
		return gain;
	gain.gap = read_copy(clock, running, &now);
	gain.running_ns = now.running - clock->last.running;
	keep_sample(clock, &now);
	return gain;
}

static void sample_part(const struct counters *counters, struct target_part *part)
{
	struct gain run_clock = read_clock(part->run_clock, counters->running);

	for (int i = counters->list->count - 1; i >= 0; i--)
		sample_instance(counters, part, i, &run_clock);
}

/* Take a new baseline. Return: whether the copy's enabled time had advanced. */
static bool skip_copy(struct copy *copy)
{
	uint64_t before = copy->last.enabled;
	struct sample now;

	if (!copy->count)
		return false;
	read_copy(copy, false, &now);
	copy->stale = !now.count;
	keep_sample(copy, &now);
	return now.enabled != before;
}

static void skip_part(struct counters *counters, struct target_part *part)
{
	if (part->run_clock)
		skip_copy(part->run_clock);
	for (int i = counters->list->count - 1; i >= 0; i--) {
		struct group_instance *instance = &part->instances[i];

		instance->balance_ns = 0;
		for (int j = 0; j < instance->copy_count; j++) {
			struct copy *copy = &instance->copies[j];

			/* The caller is running, so its software events must have been too. */
			if (!skip_copy(copy) && counters->own_thread &&
			    counters->list->groups[i].kind == EVENT_SOFTWARE)
				copy_enable(copy, true);
		}
	}
}

/* A CPU's events do not come back with it. Return: whether any of its work may have been missed. */
static bool revive_cpu(struct counters *counters, struct target_part *part)
{
	bool was_open = part->open;

	if (was_open && !frozen_check_cpu(part))
		return false;
	target_part_close(counters, part);
	if (target_part_open(counters, part) == -ENODEV)
		return was_open;
	if (part->open && counters->running)
		switch_part(counters, part, true);
	return true;
}

void counters_gap(struct counters *counters, struct target_part *part, const struct cause *cause)
{
	struct tally *tallies = part ? part->instances[0].tallies : counters->tallies;
	int count = counters->tally_count / (part ? counters->part_count : 1);

	for (int i = 0; i < count; i++)
		tally_gap(&tallies[i], cause);
}

void counters_sample(struct counters *counters)
{
	bool cpu_wide = target_is_cpu_wide(&counters->target);
	const struct cause *gap;

	for (int i = 0; i < counters->part_count; i++) {
		struct target_part *part = &counters->parts[i];

		if (part->open)
			sample_part(counters, part);
		if (cpu_wide && revive_cpu(counters, part))
			counters_gap(counters, part, &cause_offline);
	}
	if (counters->own_thread)
		frozen_check_thread(counters);
	if (counters->own_process)
		frozen_check_process(counters);
	gap = execs_check(&counters->execs);
	if (gap)
		counters_gap(counters, NULL, gap);
	if (counters->raced)
		counters_gap(counters, NULL, &cause_attach_race);
}

bool counters_read_other_pages(struct counters *counters, uint64_t *gains)
{
	for (int i = 0; i < PMUS_MAX_CORE && counters->pages[i].count; i++) {
		if (userpages_read(&counters->pages[i], gains)) {
			counters->mapped = &counters->pages[i];
			return true;
		}
	}
	return false;
}

void counters_reset(struct counters *counters)
{
	memset(counters->tallies, 0,
	       (counters->lapped ? 3 : 1) * counters->tally_count * sizeof(struct tally));
	for (int i = 0; i < counters->part_count * counters->list->count; i++)
		counters->instances[i].pending_ns = 0;
	counters->lapped = false;
	execs_reset_cost(&counters->execs);
}

void counters_resume(struct counters *counters)
{
	if (counters->own_thread)
		frozen_arm_thread(counters);
	if (counters->own_process)
		frozen_arm_process(counters);
	for (int i = 0; i < counters->part_count; i++) {
		if (target_is_cpu_wide(&counters->target))
			revive_cpu(counters, &counters->parts[i]);
		skip_part(counters, &counters->parts[i]);
	}
	counters->running = true;
	for (int i = 0; i < counters->part_count; i++)
		switch_part(counters, &counters->parts[i], true);
}

void counters_pause(struct counters *counters)
{
	for (int i = counters->part_count - 1; i >= 0; i--)
		switch_part(counters, &counters->parts[i], false);
	counters->running = false;
	counters_sample(counters);
}

static void switch_turn(const struct counters *counters, bool on)
{
	for (int i = 0; counters->running && i < counters->part_count; i++)
		switch_instance(&counters->parts[i].instances[counters->turn], on);
}

/* Before the sample, or the next lap would be estimated from a sliver of this group's time. */
void counters_end_turn(struct counters *counters)
{
	if (counters->target.take_turns)
		switch_turn(counters, false);
}

void counters_pass_turn(struct counters *counters)
{
	if (!counters->target.take_turns)
		return;
	do
		counters->turn = (counters->turn + 1) % counters->list->count;
	while (counters->list->groups[counters->turn].kind != EVENT_HARDWARE);
	switch_turn(counters, true);
}

void counters_lap(struct counters *counters)
{
	size_t size = counters->tally_count * sizeof(struct tally);

	memcpy(counters->lap_start, counters->lap_end, size);
	memcpy(counters->lap_end, counters->tallies, size);
	counters->lapped = true;
	counters_pass_turn(counters);
}

bool counters_sum(const struct counters *counters, int group, int member,
		  const struct selection *selection, struct tally *sum)
{
	int first = 0, end = counters->part_count;
	uint64_t unseen_ns = 0;
	bool found = false;

	*sum = (struct tally){ 0 };
	if (selection->tid >= 0) {
		first = target_find_thread(&counters->threads, selection->tid) *
			counters->cpu_count;
		end = first + counters->cpu_count;
	}
	for (int i = first; i >= 0 && i < end; i++) {
		const struct target_part *part = &counters->parts[i];
		ptrdiff_t index = &part->instances[group].tallies[member] - counters->tallies;
		struct tally tally =
			(selection->lap ? counters->lap_end : counters->tallies)[index];

		if (selection->cpu >= 0 && part->place.cpu != selection->cpu)
			continue;
		if (selection->lap)
			tally_subtract(&tally, &counters->lap_start[index]);
		if (selection->cpu >= 0 && !part->open && target_is_cpu_wide(&counters->target))
			tally_gap(&tally, &cause_offline);
		unseen_ns += tally.running_ns ? 0 : tally.expected_ns;
		tally_add(sum, &tally);
		found = true;
	}
	/* Nothing can be scaled up for a place where the counter never ran. */
	if (sum->running_ns && !sum->gaps && unseen_ns > sum->expected_ns / 10)
		tally_gap(sum, &cause_busy);
	return found;
}
