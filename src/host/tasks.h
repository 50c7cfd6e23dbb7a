/* What procfs says of a thread or a process. */
#ifndef HOST_TASKS_H
#define HOST_TASKS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct task_status {
	char state;
	bool ignores_children; /* then the kernel drops their usage as they end */
	int parent, threads;
	uint64_t birth, minor_faults, major_faults, own_ticks;
	uint64_t child_minor_faults, child_major_faults, child_ticks;
	uint64_t system_ticks; /* of both its own and its children's, those in kernel mode */
};

/* Read the thread @pid, or else its whole process. Return: false if it is gone. */
bool host_task_status(pid_t pid, bool thread, struct task_status *status);

#endif
