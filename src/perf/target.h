/* Whose work is counted: some threads, some CPUs, or each of the threads on each of the CPUs. */
#ifndef PERF_TARGET_H
#define PERF_TARGET_H

#include "base/array.h"
#include "perf/group.h"

struct target {
	struct place place;	 /* its CPU is ignored */
	bool process;		 /* every thread of the process place.pid */
	const struct cpus *cpus; /* NULL for all */
	bool by_cpu;		 /* keep each CPU's counts apart */
	bool take_turns;	 /* enable one hardware group at a time */
	bool may_raise_limit;	 /* on descriptors */
};

struct thread_list {
	pid_t *items; /* in rising order */
	size_t count, capacity;
};

static inline bool target_is_cpu_wide(const struct target *target)
{
	return target->place.cgroup || target->place.pid < 0;
}

/* Return: 0, -ESRCH, -ENOMEM, -EMFILE or -ENFILE. Free threads->items either way. */
int target_list_threads(pid_t pid, struct thread_list *threads);
/* Return: the index of @tid, or -1. */
int target_find_thread(const struct thread_list *threads, pid_t tid);
void target_online_cpus(struct cpus *cpus);
/* Those that are online, and those that can be brought online. */
void target_present_cpus(struct cpus *cpus);

#endif
