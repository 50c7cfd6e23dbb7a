/* Software events without perf: from getrusage, CPU clocks and procfs. All include kernel mode. */
#ifndef SET_USAGE_H
#define SET_USAGE_H

#include <sys/resource.h>

#include "events/events.h"
#include "host/host.h"
#include "host/tasks.h"

enum usage_item {
	USAGE_NONE = -1,
	USAGE_TIME,
	USAGE_FAULTS,
	USAGE_MINOR_FAULTS,
	USAGE_MAJOR_FAULTS,
	USAGE_SWITCHES,
	USAGE_MIGRATIONS,
	USAGE_USER_TIME,
	USAGE_SYSTEM_TIME,
	USAGE_ITEMS
};

#define USAGE_BIT(item) (1U << (item))
#define USAGE_ALL_FAULTS \
	(USAGE_BIT(USAGE_FAULTS) | USAGE_BIT(USAGE_MINOR_FAULTS) | USAGE_BIT(USAGE_MAJOR_FAULTS))
#define USAGE_BY_MODE (USAGE_BIT(USAGE_USER_TIME) | USAGE_BIT(USAGE_SYSTEM_TIME))
#define USAGE_BY_THREAD (USAGE_BIT(USAGE_SWITCHES) | USAGE_BIT(USAGE_MIGRATIONS))

enum usage_reach {
	USAGE_OWN_THREAD,
	USAGE_OWN_PROCESS,
	USAGE_THREAD,
	USAGE_PROCESS,
	USAGE_WITH_CHILDREN, /* a process, with its children */
};

struct usage_subject {
	enum usage_reach reach;
	pid_t pid;
	uint64_t birth; /* tells it from a later task with the same number */
};

/* Totals since the subject began. */
struct usage {
	uint64_t values[USAGE_ITEMS];
	unsigned known;
	unsigned lacking;    /* known only in part, because children are running */
	bool drops_children; /* it ignores SIGCHLD, so their usage is lost as they end */
	/* Procfs forgets the switches and migrations of tasks that end. These show if any did. */
	unsigned forgetful;		     /* the items that it forgets */
	int64_t ended_ns_low, ended_ns_high; /* bounds on the CPU time of ended threads */
	uint64_t ended_children;	     /* their minor faults */
};

enum usage_item usage_item_of(const struct event *event);
/* Whether this kernel shows @item for tasks of that @reach. */
bool usage_available(enum usage_item item, enum usage_reach reach);
/* Read at least the @wanted items, as far as they can be had. */
void usage_read(const struct usage_subject *subject, unsigned wanted, struct usage *usage);
/* Store the time, faults and switches of @rusage. */
void usage_from_rusage(const struct rusage *rusage, struct usage *usage);
/* Return: the items whose gain from @before to @after may be too low. */
unsigned usage_doubts(const struct usage *before, const struct usage *after);

#endif
