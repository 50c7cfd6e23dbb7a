#include "perf/group.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "events/counters.h"

#define LEADER_FLAGS (EVENT_PINNED | EVENT_EXCLUSIVE)
#define ARM_USER_READS 2 /* format/rdpmc, in config1 */
#define READ_ATTEMPTS 1000

const struct group group_of_time = {
	.kind = EVENT_SOFTWARE,
	.count = 1,
	.counters = { { .codes = { { true, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, 0, 0, 0 } },
			.modes = EVENT_USER } },
};

static bool same_code(const struct event_code *a, const struct event_code *b)
{
	if (!a->valid || !b->valid)
		return a->valid == b->valid;
	return a->type == b->type && a->config == b->config && a->config1 == b->config1 &&
	       a->config2 == b->config2 && a->scale == b->scale;
}

static bool same_counter(const struct member *a, const struct member *b)
{
	for (int pmu = 0; pmu < PMUS_MAX_CORE; pmu++)
		if (!same_code(&a->codes[pmu], &b->codes[pmu]))
			return false;
	return a->modes == b->modes && a->flags == b->flags && a->one_core_type == b->one_core_type;
}

static int find_or_add(struct group *group, const struct member *wanted)
{
	for (int i = 0; i < group->count; i++) {
		struct member *counter = &group->counters[i];

		if (same_counter(counter, wanted) && !(counter->claimed && wanted->claimed)) {
			counter->claimed |= wanted->claimed;
			return i;
		}
	}
	if (group->count == GROUP_MAX)
		return -1;
	group->counters[group->count] = *wanted;
	return group->count++;
}

/* Add the slots that a top-down metric needs, if @counter is one. Return: false if it is full. */
static bool add_slots_for(struct group *group, const struct member *counter)
{
	struct member slots = { .modes = counter->modes,
				.flags = counter->flags,
				.one_core_type = counter->one_core_type };
	bool needed = false;

	for (int pmu = 0; group->kind == EVENT_HARDWARE && pmu < pmus_core()->count; pmu++) {
		if (counter_needs_slots(&counter->codes[pmu], pmu)) {
			slots.codes[pmu] = counter_raw(INTEL_SLOTS, pmu);
			needed = true;
		}
	}
	return !needed || find_or_add(group, &slots) >= 0;
}

bool group_add(struct group *group, const struct event *event, unsigned modes,
	       int members[EVENT_MAX_TERMS])
{
	int count = group->count;
	bool hardware = event->kind == EVENT_HARDWARE;
	struct member wanted = {
		.modes = modes,
		.flags = event->flags &
			 ~(EVENT_WEAK_GROUP | (event->kind == EVENT_SOFTWARE ? LEADER_FLAGS : 0)),
		.one_core_type = event->one_core_type,
		.claimed = hardware && event->term_count == 1,
	};

	if (count && ((group->counters[0].flags ^ wanted.flags) & LEADER_FLAGS))
		return false;
	for (int term = 0; term < event->term_count; term++) {
		for (int pmu = 0; pmu < (hardware ? PMUS_MAX_CORE : 1); pmu++)
			wanted.codes[pmu] = event->terms[term].codes[pmu];
		members[term] = find_or_add(group, &wanted);
		if (members[term] < 0 || !add_slots_for(group, &wanted)) {
			group->count = count;
			return false;
		}
	}
	group->devices = event->devices;
	group->device_count = event->device_count;
	return true;
}

int group_add_user_faults(struct group *group)
{
	struct member faults = group_of_time.counters[0];

	faults.codes[0].config = PERF_COUNT_SW_PAGE_FAULTS;
	return find_or_add(group, &faults);
}

bool group_member_is_clock(const struct group *group, int member)
{
	uint64_t config = group->counters[member].codes[0].config;

	return group->kind == EVENT_SOFTWARE &&
	       (config == PERF_COUNT_SW_TASK_CLOCK || config == PERF_COUNT_SW_CPU_CLOCK);
}

bool group_is_pinned(const struct group *group)
{
	return group->counters[0].flags & EVENT_PINNED;
}

/* The counter of a top-down metric holds packed fractions. */
bool group_suits_user_reads(const struct group *group)
{
	for (int i = 0; i < group->count; i++) {
		for (int pmu = 0; pmu < pmus_core()->count; pmu++) {
			const struct event_code *code = &group->counters[i].codes[pmu];

			if (code->scale > 1 || counter_needs_slots(code, pmu))
				return false;
		}
	}
	return true;
}

int group_size_on(const struct group *group, int pmu)
{
	int size = 0;

	for (int i = 0; i < group->count; i++)
		size += group->counters[i].codes[pmu].valid;
	return size;
}

struct group *group_list_append(struct group_list *list, enum event_kind kind)
{
	struct group *groups = reallocarray(list->groups, list->count + 1, sizeof(*groups));

	if (!groups)
		return NULL;
	list->groups = groups;
	groups[list->count] = (struct group){ .kind = kind };
	return &groups[list->count++];
}

/* Headers before Linux 5.13 do not name inherit_thread, so this repeats the layout of the flags. */
void attr_inherit_threads_only(struct perf_event_attr *attr)
{
	char *word =
		(char *)attr + offsetof(struct perf_event_attr, read_format) + sizeof(uint64_t);
	struct {
		uint64_t earlier : 35, inherit_thread : 1, later : 28;
	} flags;

	memcpy(&flags, word, sizeof(flags));
	flags.inherit_thread = true;
	memcpy(word, &flags, sizeof(flags));
}

static int open_counter(const struct group *group, const struct member *counter, int pmu,
			const struct place *place, int leader, bool alone)
{
	const struct event_code *code = &counter->codes[pmu];
	unsigned long flags = place->cgroup ? PERF_FLAG_PID_CGROUP : 0;
	bool leads = leader < 0;
	/* Only the leader is disabled: the kernel's check of fit skips disabled members. */
	struct perf_event_attr attr = {
		.type = code->type,
		.size = sizeof(attr),
		.config = code->config,
		.config1 = code->config1,
		.config2 = code->config2,
		.read_format = (alone ? 0 : PERF_FORMAT_GROUP) | PERF_FORMAT_TOTAL_TIME_ENABLED |
			       PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled = leads && !(alone && place->at_once),
		.enable_on_exec = leads && place->on_exec,
		.pinned = leads && (counter->flags & EVENT_PINNED),
		.exclusive = leads && (counter->flags & EVENT_EXCLUSIVE),
		.inherit = place->threads || place->children,
		.exclude_user = !(counter->modes & EVENT_USER),
		.exclude_kernel = !(counter->modes & EVENT_KERNEL),
		.exclude_hv = !(counter->modes & EVENT_HYPERVISOR),
		.exclude_idle = !!(counter->flags & EVENT_NOT_IDLE),
		.exclude_host =
			(counter->flags & (EVENT_GUEST_ONLY | EVENT_HOST_ONLY)) == EVENT_GUEST_ONLY,
		.exclude_guest =
			(counter->flags & (EVENT_GUEST_ONLY | EVENT_HOST_ONLY)) == EVENT_HOST_ONLY,
	};
	int fd;

	if (place->threads && !place->children)
		attr_inherit_threads_only(&attr);
	if (place->user_reads && group->kind == EVENT_HARDWARE &&
	    pmus_core()->pmus[pmu].vendor == PMU_ARM)
		attr.config1 |= ARM_USER_READS;
	fd = host_perf_open(&attr, place->pid, place->cpu, leader, flags);
	if (fd == -EOPNOTSUPP && !(counter->flags & EVENT_GUEST_ONLY)) {
		/* Apple's cores cannot count in a guest, and refuse an event that asks to. */
		attr.exclude_guest = true;
		fd = host_perf_open(&attr, place->pid, place->cpu, leader, flags);
	}
	return fd;
}

/* The kernel refuses a top-down metric unless slots leads its group. */
static void lead_with_slots(const struct group *group, int pmu, uint8_t *members, int count)
{
	bool needed = false;
	int slots = 0;
	uint8_t first = members[0];

	for (int i = 0; i < count; i++) {
		const struct event_code *code = &group->counters[members[i]].codes[pmu];

		needed |= counter_needs_slots(code, pmu);
		slots = code->config == INTEL_SLOTS ? i : slots;
	}
	if (needed) {
		members[0] = members[slots];
		members[slots] = first;
	}
}

int group_descriptors(const struct group *group, int pmu, uint8_t members[GROUP_MAX])
{
	int count = 0;

	for (int i = 0; i < group->count; i++)
		if (group->counters[i].codes[pmu].valid && !group_member_is_clock(group, i))
			members[count++] = i;
	if (!count && group->count && group_member_is_clock(group, 0))
		members[count++] = 0;
	if (count && group->kind == EVENT_HARDWARE)
		lead_with_slots(group, pmu, members, count);
	return count;
}

int copy_open(struct copy *copy, const struct group *group, int pmu, const struct place *place)
{
	int count;

	*copy = (struct copy){ .pmu = pmu };
	count = group_descriptors(group, pmu, copy->members);
	for (int i = 0; i < count; i++) {
		int fd = open_counter(group, &group->counters[copy->members[i]], pmu, place,
				      i ? copy->fds[0] : -1, count == 1);

		if (fd < 0) {
			copy_close(copy);
			return fd;
		}
		copy->fds[copy->count++] = fd;
	}
	/* A member that joins a running group may not run until the next switch. */
	if (count > 1 && place->at_once)
		copy_enable(copy, true);
	return 0;
}

int copy_open_device(struct copy *copy, const struct group *group, int device,
		     const struct place *place)
{
	struct group on_device = *group;

	on_device.counters[0].codes[0].type = group->devices[device].type;
	return copy_open(copy, &on_device, 0, place);
}

void copy_add_briefly(const struct copy *copy, const struct group *group, int pmu,
		      const struct place *place)
{
	uint8_t members[GROUP_MAX];
	int fd = -1;

	if (group_descriptors(group, pmu, members))
		fd = open_counter(group, &group->counters[members[0]], pmu, place, copy->fds[0],
				  false);
	if (fd >= 0)
		host_perf_close(fd);
}

void copy_close(struct copy *copy)
{
	/* The leader goes last, or its members would start to run by themselves. */
	while (copy->count)
		host_perf_close(copy->fds[--copy->count]);
}

void copy_enable(const struct copy *copy, bool enabled)
{
	if (copy->count)
		host_perf_enable(copy->fds[0], enabled);
}

int copy_read(const struct copy *copy, struct sample *sample)
{
	/* A lone counter is read much faster in its own format, where the value comes first. */
	int in_group = copy->count > 1 ? copy->count : 0;
	ssize_t size = (ssize_t)(offsetof(struct sample, values) + in_group * sizeof(uint64_t));
	ssize_t got = host_perf_read(copy->fds[0], sample, size);

	/* An inherited group is incomplete for a moment, while its thread starts or ends. */
	for (int attempt = 1; got == -ECHILD && attempt < READ_ATTEMPTS; attempt++) {
		nanosleep(&(struct timespec){ .tv_nsec = 20000 }, NULL);
		got = host_perf_read(copy->fds[0], sample, size);
	}
	if (got != size)
		return got ? -EIO : -EBUSY;
	if (!in_group) {
		sample->values[0] = sample->count;
		sample->count = 1;
	}
	return 0;
}
