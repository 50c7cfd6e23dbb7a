/* Groups of counters, and their copies in the kernel. */
#ifndef PERF_GROUP_H
#define PERF_GROUP_H

#include "events/events.h"
#include "host/host.h"

#define GROUP_MAX 32 /* members: more than any core has counters */

struct member {
	struct event_code codes[PMUS_MAX_CORE];
	unsigned modes, flags;
	bool one_core_type;
	bool claimed; /* an event of one term has it, so a repeat of that event gets another */
};

/* Counters that the kernel runs all together or not at all. */
struct group {
	enum event_kind kind;
	const struct device *devices; /* as in its event */
	int device_count;
	int count;
	struct member counters[GROUP_MAX];
};

struct group_list {
	int count;
	struct group *groups;
};

/* Where an event is in a list of groups. */
struct group_position {
	int group;
	int members[EVENT_MAX_TERMS];
};

/* Whom a copy counts, and how. */
struct place {
	pid_t pid; /* a thread, 0 for the caller, -1 for all, or a cgroup's descriptor */
	int cpu;   /* -1 for any */
	bool cgroup;
	bool threads, children; /* also those that the thread starts */
	bool on_exec;
	bool at_once; /* enabled from the open */
	bool user_reads;
};

/* Laid out as read() gives it. */
struct sample {
	uint64_t count, enabled, running;
	uint64_t values[GROUP_MAX];
};

/* A group, open in one place on one PMU. All zeros is closed. */
struct copy {
	int count; /* of descriptors */
	int pmu;
	int fds[GROUP_MAX];
	uint8_t members[GROUP_MAX];
	bool stale; /* @last is from before the interval */
	struct sample last;
};

/* One software counter that counts nothing: it gives times, and holds no hardware. */
extern const struct group group_of_time;

/*
 * Add the terms of @event, counting @modes. A sum shares counters with other events; a hardware
 * event that is named twice gets two. Return: false, with @group unchanged, if it cannot join.
 */
bool group_add(struct group *group, const struct event *event, unsigned modes,
	       int members[EVENT_MAX_TERMS]);
/* Add page faults in user mode to a group of software events. Return: the member, or -1. */
int group_add_user_faults(struct group *group);
/* A clock counts the time that its group runs, which every read gives anyway. */
bool group_member_is_clock(const struct group *group, int member);
/* Store the @members that need a descriptor on @pmu. Return: how many there are. */
int group_descriptors(const struct group *group, int pmu, uint8_t members[GROUP_MAX]);
bool group_is_pinned(const struct group *group);
/* Whether each mapped page gives its member's count as it is, and in the members' order. */
bool group_suits_user_reads(const struct group *group);
/* Return: how many members have a code on @pmu. */
int group_size_on(const struct group *group, int pmu);
/* Return: a new, empty group at the end of @list, or NULL. */
struct group *group_list_append(struct group_list *list, enum event_kind kind);

/* Have only threads, and not child processes, inherit the event. */
void attr_inherit_threads_only(struct perf_event_attr *attr);
/* Open @group, disabled unless at once. Return: 0, or a negative errno value with nothing open. */
int copy_open(struct copy *copy, const struct group *group, int pmu, const struct place *place);
/* The same, on one of the group's devices. */
int copy_open_device(struct copy *copy, const struct group *group, int device,
		     const struct place *place);
/* Open the first counter of @group on @pmu as a further member of @copy, and close it again. */
void copy_add_briefly(const struct copy *copy, const struct group *group, int pmu,
		      const struct place *place);
void copy_close(struct copy *copy);
void copy_enable(const struct copy *copy, bool enabled);
/* Return: 0, -EBUSY if the group lost its pinned counters, or -EIO if the kernel broke it up. */
int copy_read(const struct copy *copy, struct sample *sample);

#endif
