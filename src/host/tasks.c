#include "host/tasks.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "host/host.h"

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum {
	STAT_FIRST_NUMBER = 4,
	STAT_PPID = 4,
	STAT_MINFLT = 10,
	STAT_CMINFLT,
	STAT_MAJFLT,
	STAT_CMAJFLT,
	STAT_UTIME,
	STAT_STIME,
	STAT_CUTIME,
	STAT_CSTIME,
	STAT_THREADS = 20,
	STAT_STARTTIME = 22,
	STAT_SIGIGNORE = 33,
};

bool host_task_status(pid_t pid, bool thread, struct task_status *status)
{
	uint64_t fields[STAT_SIGIGNORE + 1] = { 0 };
	char text[768], *next;

	if (thread)
		host_text(text, sizeof(text), "/proc/%d/task/%d/stat", pid, pid);
	else
		host_text(text, sizeof(text), "/proc/%d/stat", pid);
	/* The name, in brackets, may hold any character. */
	next = strrchr(text, ')');
	if (!next || strlen(next) < 4)
		return false;
	status->state = next[2];
	next += 3;
	for (int i = STAT_FIRST_NUMBER; i <= STAT_SIGIGNORE; i++)
		fields[i] = strtoull(next, &next, 10);
	status->ignores_children = fields[STAT_SIGIGNORE] >> (SIGCHLD - 1) & 1;
	status->parent = (int)fields[STAT_PPID];
	status->system_ticks = fields[STAT_STIME] + fields[STAT_CSTIME];
	status->own_ticks = fields[STAT_UTIME] + fields[STAT_STIME];
	status->threads = (int)fields[STAT_THREADS];
	status->birth = fields[STAT_STARTTIME];
	status->minor_faults = fields[STAT_MINFLT];
	status->major_faults = fields[STAT_MAJFLT];
	status->child_minor_faults = fields[STAT_CMINFLT];
	status->child_major_faults = fields[STAT_CMAJFLT];
	status->child_ticks = fields[STAT_CUTIME] + fields[STAT_CSTIME];
	return true;
}
