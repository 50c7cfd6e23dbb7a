#include "perf/target.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static int add_thread(const char *name, void *context)
{
	struct thread_list *threads = context;

	return array_append(threads, (pid_t)strtol(name, NULL, 10)) ? 0 : -ENOMEM;
}

static int compare_tids(const void *a, const void *b)
{
	return *(const pid_t *)a - *(const pid_t *)b;
}

int target_list_threads(pid_t pid, struct thread_list *threads)
{
	char path[32];
	int result;

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	threads->count = 0;
	result = host_directory_visit(path, add_thread, threads);
	if (result == -ENOMEM || result == -EMFILE || result == -ENFILE)
		return result;
	if (!threads->count)
		return -ESRCH;
	array_sort(threads, compare_tids);
	return 0;
}

int target_find_thread(const struct thread_list *threads, pid_t tid)
{
	const pid_t *found =
		bsearch(&tid, threads->items, threads->count, sizeof(tid), compare_tids);

	return found ? (int)(found - threads->items) : -1;
}

void target_online_cpus(struct cpus *cpus)
{
	/* Some sandboxes have no sysfs. */
	if (!host_cpus(cpus, CPU_DIRECTORY "/online"))
		host_affinity_get(cpus);
}

void target_present_cpus(struct cpus *cpus)
{
	if (!host_cpus(cpus, CPU_DIRECTORY "/present"))
		target_online_cpus(cpus);
}
