/*
 * Telling whether a thread lost its counters at the exec of a privileged program. The kernel logs
 * that as an exit, straight after the exec. A program that keeps them takes page faults between.
 */
#ifndef PERF_EXECS_H
#define PERF_EXECS_H

#include "perf/ring.h"

/* If @log cannot be opened, it stays closed and shows nothing. */
void execs_watch(struct ring *log, pid_t tid);
/* The answer outlasts the thread. */
bool execs_detached(const struct ring *log);

#endif
