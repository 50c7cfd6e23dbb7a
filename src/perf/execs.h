/*
 * Telling whether a task lost its counters at the exec of a privileged program. The kernel logs
 * that as an exit, straight after the exec. A program that keeps them maps its code between.
 */
#ifndef PERF_EXECS_H
#define PERF_EXECS_H

#include "perf/causes.h"
#include "perf/drain.h"
#include "perf/ring.h"
#include "perf/target.h"

struct exec_log {
	struct ring ring;
	uint64_t counted, judged; /* the heads up to which starts and execs have been dealt with */
};

/* All zeros is closed, and shows nothing. */
struct execs {
	struct exec_log *logs;
	size_t log_count;
	/* Events that write to the logs or, if there are none, that only an exec switches on. */
	ARRAY(int) events;
	bool children;
	struct drain *drain;
	uint64_t starts; /* of threads and processes */
	const struct cause *gap;
};

/* @threads are those of a process. @execs must not move until it is closed. */
void execs_watch(struct execs *execs, const struct target *target,
		 const struct thread_list *threads);
void execs_close(struct execs *execs);
/* In the child of a fork. */
void execs_disown(struct execs *execs);
/* Return: NULL if every task is known to have kept its counters. The answer outlasts the tasks. */
const struct cause *execs_check(struct execs *execs);
/* Return: about how long the target has spent on handing the logs down to new tasks. */
uint64_t execs_cost_ns(const struct execs *execs);
/* Count that cost afresh. */
void execs_reset_cost(struct execs *execs);

#endif
