/*
 * Telling whether a task lost its counters at the exec of a privileged program. The kernel logs
 * that as an exit, straight after the exec. A program that keeps them maps its code between.
 */
#ifndef PERF_EXECS_H
#define PERF_EXECS_H

#include "perf/ring.h"
#include "perf/target.h"

/* Following new tasks takes a log on each CPU, and each log makes every fork a little dearer. */
#define EXECS_MOST_LOGS 32

struct exec_log {
	struct ring ring;
	uint64_t head; /* when it was last read */
};

/* All zeros is closed, and shows nothing. */
struct execs {
	struct exec_log *logs;
	int count;
	pid_t only; /* the one process that matters, or 0 */
	bool detached;
};

/* Watch as much of @target as can be. @threads are those of a process. */
void execs_watch(struct execs *execs, const struct target *target,
		 const struct thread_list *threads);
void execs_close(struct execs *execs);
/* In the child of a fork. */
void execs_disown(struct execs *execs);
/* The answer outlasts the tasks. */
bool execs_detached(struct execs *execs);

#endif
