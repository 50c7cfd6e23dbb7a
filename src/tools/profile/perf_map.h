/* The names that a JIT compiler gives its code, in the file /tmp/perf-PID.map. */
#ifndef TOOLS_PROFILE_PERF_MAP_H
#define TOOLS_PROFILE_PERF_MAP_H

#include <limits.h>
#include <sys/stat.h>

#include "base/objects.h"
#include "tools/profile/functions.h"

/* Return: the process whose code @object is, if that is "[generated PID]"; else 0. */
int perf_map_pid(const char *object);
/* Return: whether @pid has a map that can be trusted; @path and @identity then describe it. */
bool perf_map_find(int pid, char path[PATH_MAX], struct stat *identity);
/* Return: false if it is unreadable, or for lack of memory. */
bool perf_map_read(struct functions *functions, const char *path);

#endif
