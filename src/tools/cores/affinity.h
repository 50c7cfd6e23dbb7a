/* Moving the calling thread among CPUs. */
#ifndef TOOLS_CORES_AFFINITY_H
#define TOOLS_CORES_AFFINITY_H

#include "base/cpus.h"

/* Turn @list, or NULL for this thread's affinity, into CPUs that this thread can be moved to. */
int affinity_choose_cpus(const char *list, struct cpus *chosen, struct steady_error *error);
int affinity_pin(int cpu, struct steady_error *error);
/* Run @work, which may change this thread's affinity, then restore that. Return: its result. */
int affinity_keep(int (*work)(void *context, struct steady_error *error), void *context,
		  struct steady_error *error);

#endif
