/* A thread that has logs read before the kernel overwrites them. */
#ifndef PERF_DRAIN_H
#define PERF_DRAIN_H

#include <stdbool.h>
#include <stddef.h>

struct drain;

/*
 * Call @read_logs while the events in @fds write records. It returns whether there were any.
 * Return: NULL if there is no thread, descriptor or memory for that.
 */
struct drain *drain_start(const int *fds, size_t count, bool (*read_logs)(void *), void *context);
/* Call the function now, but never beside the thread's own call. Return: its result. */
bool drain_now(struct drain *drain);
/* This and the next allow NULL. */
void drain_stop(struct drain *drain);
/* In the child of a fork, which has no such thread. */
void drain_disown(struct drain *drain);

#endif
