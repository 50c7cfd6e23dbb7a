/* The children of the processes that are counted, with their children, and so on. */
#ifndef CLI_DESCENDANTS_H
#define CLI_DESCENDANTS_H

#include "tools/watch/targets.h"

/* CPU time in clock ticks, which the counts of a list of processes leave out. */
struct uncounted_time {
	uint64_t living; /* of their other descendants */
	uint64_t reaped; /* of the children that they or those have waited for */
	size_t counted;	 /* processes of the list that are still there */
};

/* Both leave out this process and what it runs. */
void descendants_add(struct task_list *processes);
struct uncounted_time descendants_time(const struct task_list *processes);

/* Return: the milliseconds that uncounted descendants ran between two such times, at least. */
uint64_t descendants_busy_ms(const struct uncounted_time *before,
			     const struct uncounted_time *after);

#endif
