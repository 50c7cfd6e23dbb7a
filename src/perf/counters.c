/* Opening and closing the counters of a target. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/descriptors.h"
#include "base/error.h"
#include "perf/access.h"
#include "perf/counters.h"
#include "perf/trial.h"

#define ATTACH_ATTEMPTS 100
#define ATTACH_TIMEOUT_NS 200000000

/* Whether a kind of core lacks one of the events, so that time on it has to be told apart. */
static bool is_uneven(const struct group_list *list)
{
	for (int i = 0; i < list->count; i++) {
		const struct group *group = &list->groups[i];

		for (int pmu = 0; group->kind == EVENT_HARDWARE && pmu < pmus_core()->count; pmu++)
			if (group_size_on(group, pmu) != group->count)
				return true;
	}
	return false;
}

static int pmu_of_cpu(int cpu)
{
	const struct core_pmus *core = pmus_core();

	for (int pmu = 0; pmu < core->count; pmu++)
		if (!core->pmus[pmu].has_cpus || cpus_has(&core->pmus[pmu].cpus, cpu))
			return pmu;
	return -1;
}

static int copies_of(const struct group *group, bool by_cpu)
{
	if (group->device_count)
		return group->device_count;
	return group->kind == EVENT_HARDWARE && !by_cpu ? pmus_core()->count : 1;
}

static int most_descriptors(const struct group *group)
{
	uint8_t members[GROUP_MAX];

	return group->kind == EVENT_HARDWARE ? group->count : group_descriptors(group, 0, members);
}

static int open_instance(const struct counters *counters, struct target_part *part, int index)
{
	const struct group *group = &counters->list->groups[index];
	struct group_instance *instance = &part->instances[index];
	struct place place = part->place;
	bool hardware = group->kind == EVENT_HARDWARE;

	if (hardware && place.cpu >= 0 && part->pmu < 0)
		return 0;
	if (hardware && counters->target.take_turns && index != counters->turn)
		place.on_exec = false;
	/* Software events hold nothing scarce, so they stay on and cost one read at each end. */
	place.at_once = group->kind == EVENT_SOFTWARE && !place.on_exec;
	for (int i = 0; i < instance->copy_count; i++) {
		int pmu = hardware && place.cpu >= 0 ? part->pmu : i;
		int result = 0;

		if (!group->device_count)
			result = copy_open(&instance->copies[i], group, pmu, &place);
		else if (cpus_has(&group->devices[i].cpus, place.cpu))
			result = copy_open_device(&instance->copies[i], group, i, &place);
		if (result)
			return result;
	}
	return 0;
}

static int open_copies(struct counters *counters, struct target_part *part)
{
	int result = 0;

	if (part->online_clock) {
		const struct place cpu = { .pid = -1, .cpu = part->place.cpu, .at_once = true };

		result = copy_open(part->online_clock, &group_of_time, 0, &cpu);
		part->sampled_at = host_clock_ns(CLOCK_MONOTONIC);
	}
	if (!result && part->run_clock)
		result = run_clock_open(counters, part);
	for (int i = 0; !result && i < counters->list->count; i++)
		result = open_instance(counters, part, i);
	if (result)
		target_part_close(counters, part);
	else
		part->open = part->ever_open = true;
	return result;
}

/*
 * The kernel may swap a thread's events with those of a thread that it has just started, and then
 * refuses further members for a group. One event that is not inherited prevents the swap.
 */
int target_part_open(struct counters *counters, struct target_part *part)
{
	const struct place thread = { .pid = part->place.pid, .cpu = -1 };
	int result = open_copies(counters, part);
	struct copy hold;

	if (result != -EINVAL || !counters->target.process)
		return result;
	result = copy_open(&hold, &group_of_time, 0, &thread);
	if (!result)
		result = open_copies(counters, part);
	copy_close(&hold);
	return result;
}

void target_part_close(const struct counters *counters, struct target_part *part)
{
	for (int i = 0; i < counters->list->count; i++)
		for (int j = 0; j < part->instances[i].copy_count; j++)
			copy_close(&part->instances[i].copies[j]);
	if (part->run_clock)
		copy_close(part->run_clock);
	if (part->online_clock)
		copy_close(part->online_clock);
	part->open = false;
}

static void free_parts(struct counters *counters)
{
	for (int i = 0; i < counters->part_count; i++)
		target_part_close(counters, &counters->parts[i]);
	copy_close(&counters->prctl_detector);
	execs_close(&counters->execs);
	free(counters->parts);
	free(counters->instances);
	free(counters->copies);
	free(counters->tallies);
	counters->part_count = 0;
	counters->parts = NULL;
	counters->instances = NULL;
	counters->copies = NULL;
	counters->tallies = NULL;
}

/* Return: the most clocks that a part has. */
static size_t clocks_per_part(const struct counters *counters)
{
	return counters->has_run_clock + target_is_cpu_wide(&counters->target);
}

static bool is_another_program(const struct counters *counters)
{
	const struct place *place = &counters->target.place;

	return place->pid > 0 && !place->cgroup && !counters->own_process;
}

static size_t descriptors_needed(const struct counters *counters)
{
	size_t each = clocks_per_part(counters);

	for (int i = 0; i < counters->list->count; i++) {
		const struct group *group = &counters->list->groups[i];

		each += most_descriptors(group) * copies_of(group, counters->target.by_cpu);
	}
	each *= (size_t)counters->cpu_count *
		(counters->target.process ? counters->threads.count : 1);
	/* One more detects a prctl, and another lists a process's threads. */
	return each + (counters->own_thread || counters->own_process) + counters->target.process;
}

static int allocate_parts(struct counters *counters, const struct cpus *cpus)
{
	const struct group_list *list = counters->list;
	const struct target *target = &counters->target;
	size_t count =
		(size_t)counters->cpu_count * (target->process ? counters->threads.count : 1);
	size_t copies = clocks_per_part(counters), tallies = 0;
	int cpu = -1;

	for (int i = 0; i < list->count; i++) {
		copies += copies_of(&list->groups[i], target->by_cpu);
		tallies += list->groups[i].count;
	}
	if (!count || !copies || !tallies)
		return -EINVAL;
	counters->parts = calloc(count, sizeof(struct target_part));
	counters->instances = calloc(count * list->count, sizeof(struct group_instance));
	counters->copies = calloc(count * copies, sizeof(struct copy));
	counters->tallies = calloc(3 * count * tallies, sizeof(struct tally));
	if (!counters->parts || !counters->instances || !counters->copies || !counters->tallies)
		return -ENOMEM;
	counters->part_count = (int)count;
	counters->tally_count = (int)(count * tallies);
	counters->lap_end = counters->tallies + counters->tally_count;
	counters->lap_start = counters->lap_end + counters->tally_count;
	copies = tallies = 0;
	for (size_t i = 0; i < count; i++) {
		struct target_part *part = &counters->parts[i];

		if (target->by_cpu)
			cpu = cpus_next(cpus, i % counters->cpu_count ? cpu : -1);
		part->place = target->place;
		part->place.cpu = cpu;
		if (target->process)
			part->place.pid = counters->threads.items[i / counters->cpu_count];
		part->pmu = cpu >= 0 && counters->has_hardware ? pmu_of_cpu(cpu) : -1;
		part->run_clock = counters->has_run_clock ? &counters->copies[copies++] : NULL;
		part->online_clock =
			target_is_cpu_wide(target) ? &counters->copies[copies++] : NULL;
		part->instances = &counters->instances[i * list->count];
		for (int j = 0; j < list->count; j++) {
			part->instances[j] = (struct group_instance){
				.copies = &counters->copies[copies],
				.copy_count = copies_of(&list->groups[j], target->by_cpu),
				.tallies = &counters->tallies[tallies],
			};
			copies += part->instances[j].copy_count;
			tallies += list->groups[j].count;
		}
	}
	return 0;
}

static int open_parts(struct counters *counters, const struct cpus *cpus)
{
	int result, absence = -ESRCH, opened = 0;
	struct rlimit limit;

	/* A hopeless size is refused before memory is spent on it. */
	if (counters->target.process && getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
	    descriptors_needed(counters) > limit.rlim_cur)
		return -EMFILE;
	result = allocate_parts(counters, cpus);
	if (!result && (counters->own_thread || counters->own_process))
		result = copy_open(&counters->prctl_detector, &group_of_time, 0,
				   &(struct place){ .cpu = -1 });
	for (int i = 0; !result && i < counters->part_count; i++) {
		result = target_part_open(counters, &counters->parts[i]);
		opened += !result;
		/* A thread that has ended, or a CPU that is offline, does no work. */
		if (result == -ESRCH ||
		    (result == -ENODEV && target_is_cpu_wide(&counters->target))) {
			absence = result;
			result = 0;
		}
	}
	/* Last, so as not to take a descriptor that a counter needs. */
	if (!result && opened && is_another_program(counters))
		execs_watch(&counters->execs, &counters->target, &counters->threads);
	return result || opened ? result : absence;
}

/* Set @counters->raced. Return: 0, or why the threads of a living process cannot be listed. */
static int look_for_new_threads(struct counters *counters)
{
	struct thread_list now = { 0 };
	int result = target_list_threads(counters->target.place.pid, &now);

	counters->raced = false;
	for (size_t i = 0; i < now.count; i++)
		counters->raced |= target_find_thread(&counters->threads, now.items[i]) < 0;
	free(now.items);
	return result == -ESRCH ? 0 : result;
}

/*
 * A thread that starts during the opens may or may not inherit counters, and nothing tells which.
 * So the only whole attachment is one during which no thread that still lives was started.
 */
static int attach(struct counters *counters, const struct cpus *cpus)
{
	uint64_t deadline = host_clock_ns(CLOCK_MONOTONIC) + ATTACH_TIMEOUT_NS;

	for (int attempt = 1;; attempt++) {
		int result = target_list_threads(counters->target.place.pid, &counters->threads);

		if (!result)
			result = open_parts(counters, cpus);
		if (!result)
			result = look_for_new_threads(counters);
		if (result || !counters->raced || attempt == ATTACH_ATTEMPTS ||
		    host_clock_ns(CLOCK_MONOTONIC) > deadline)
			return result;
		free_parts(counters);
	}
}

static void map_pages(struct counters *counters)
{
	const struct group_instance *instance = &counters->parts[0].instances[counters->turn];

	for (int i = 0; i < instance->copy_count; i++)
		if (!userpages_map(&counters->pages[i], &instance->copies[i]))
			return;
	counters->mapped = counters->pages;
}

/*
 * From Linux 5.13 to 6.14, a thread or child that ends takes with it the enabled time of each event
 * that is not running just then. So where events are inherited, only running times can be trusted.
 */
static void choose_clocks(struct counters *counters, bool needs_run_clock, bool scarce)
{
	const struct target *target = &counters->target;
	bool inherited = target->place.threads || target->place.children;
	bool by_task = !target_is_cpu_wide(target);

	counters->has_run_clock = needs_run_clock || (scarce && target->by_cpu && by_task) ||
				  (counters->has_hardware && inherited);
	counters->moves_run_clock = counters->has_run_clock && counters->has_hardware && by_task &&
				    run_clock_must_move(&counters->list->groups[counters->turn]);
}

static void choose_shape(struct counters *counters, struct cpus *cpus)
{
	struct target *target = &counters->target;
	bool uneven = is_uneven(counters->list), pinned = false, scarce = false;
	int hardware_groups = 0;

	for (int i = counters->list->count - 1; i >= 0; i--) {
		const struct group *group = &counters->list->groups[i];

		pinned |= group_is_pinned(group);
		scarce |= group->kind != EVENT_SOFTWARE;
		if (group->kind == EVENT_HARDWARE) {
			hardware_groups++;
			counters->turn = i;
		}
	}
	target->by_cpu |= uneven || target->cpus || target_is_cpu_wide(target);
	target->take_turns &= hardware_groups > 1;
	counters->has_hardware = hardware_groups > 0;
	counters->own_thread = !target->place.pid && !target->place.cgroup;
	counters->own_process = target->process && target->place.pid == getpid();
	choose_clocks(counters, uneven || pinned || target->take_turns, scarce);
	target->place.user_reads =
		counters->own_thread && hardware_groups == 1 && !target->place.threads &&
		!target->by_cpu &&
		group_suits_user_reads(&counters->list->groups[counters->turn]) &&
		trial_user_reads(NULL);
	if (target->cpus)
		*cpus = *target->cpus;
	else if (target->by_cpu)
		target_present_cpus(cpus);
	counters->cpu_count = target->by_cpu ? cpus_count(cpus) : 1;
}

struct counters *counters_open(const struct group_list *list, const struct target *target,
			       struct steady_error *why)
{
	struct counters *counters = calloc(1, sizeof(*counters));
	struct cpus cpus;
	int result;

	if (!counters) {
		error_no_memory(why);
		return NULL;
	}
	counters->list = list;
	counters->target = *target;
	choose_shape(counters, &cpus);
	do {
		free_parts(counters);
		result = target->process ? attach(counters, &cpus) : open_parts(counters, &cpus);
	} while (result == -EMFILE && target->may_raise_limit && descriptors_raise_limit());
	if (result) {
		size_t needed = descriptors_needed(counters);

		counters_close(counters);
		if (result == -EMFILE)
			access_explain_descriptors(needed, why);
		else
			access_explain(result, &target->place, false, why);
		return NULL;
	}
	if (userpages_map(&counters->detector_page, &counters->prctl_detector))
		counters->detector_lock = counters->detector_page.pages[0]->lock;
	if (counters->target.place.user_reads && counters->detector_page.count)
		map_pages(counters);
	counters->running = target->place.on_exec;
	return counters;
}

void counters_disown(struct counters *counters)
{
	memset(counters->pages, 0, sizeof(counters->pages));
	counters->detector_page.count = 0;
	counters->mapped = NULL;
	copy_close(&counters->prctl_detector);
	execs_disown(&counters->execs);
	for (int i = 0; i < counters->part_count; i++)
		target_part_close(counters, &counters->parts[i]);
}

void counters_close(struct counters *counters)
{
	if (!counters)
		return;
	for (int i = 0; i < PMUS_MAX_CORE; i++)
		userpages_unmap(&counters->pages[i]);
	userpages_unmap(&counters->detector_page);
	free_parts(counters);
	free(counters->threads.items);
	free(counters);
}
