/* Flushing this process's memory out of every cache. */
#ifndef TOOLS_CORES_EVICT_H
#define TOOLS_CORES_EVICT_H

#include <stdbool.h>

/*
 * No other thread may be running.
 * Return: false if this architecture cannot flush, or the process is too large for it.
 */
bool evict_process(void);

#endif
