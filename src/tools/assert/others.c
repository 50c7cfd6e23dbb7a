#include "tools/assert/others.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/units.h"

#define NS_PER_MICROSECOND 1000ULL
/* The kernel's numbers for the CPU clocks of a thread and of a process. */
#define THREAD_CLOCK(tid) ((clockid_t)(~(unsigned)(tid) << 3 | 6))
#define PROCESS_CLOCK(pid) ((clockid_t)(~(unsigned)(pid) << 3 | 2))

/* A task that has ended reads 0, which changes the sum as its work would have. */
static uint64_t clock_ns(clockid_t clock)
{
	struct timespec time;

	return clock_gettime(clock, &time) ? 0 : time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

static DIR *open_threads(int pid)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	return opendir(path);
}

/* Return: the next thread's id, or 0 once @threads has been closed. */
static int next_thread(DIR *threads)
{
	for (const struct dirent *entry; threads && (entry = readdir(threads));) {
		if (entry->d_name[0] != '.')
			return (int)strtol(entry->d_name, NULL, 10);
	}
	if (threads)
		closedir(threads);
	return 0;
}

static uint64_t descendants_ns(int pid)
{
	DIR *threads = open_threads(pid);
	char path[64], word[16];
	uint64_t sum = 0;

	for (int tid; (tid = next_thread(threads));) {
		FILE *children;

		snprintf(path, sizeof(path), "/proc/%d/task/%d/children", pid, tid);
		children = fopen(path, "re");
		while (children && fscanf(children, "%15s", word) == 1) {
			int child = (int)strtol(word, NULL, 10);

			sum += clock_ns(PROCESS_CLOCK(child)) + descendants_ns(child);
		}
		if (children)
			fclose(children);
	}
	return sum;
}

static uint64_t cpu_ns(const struct others *others)
{
	uint64_t sum = descendants_ns(getpid());
	struct rusage reaped = { 0 };

	getrusage(RUSAGE_CHILDREN, &reaped);
	sum += (reaped.ru_utime.tv_sec + reaped.ru_stime.tv_sec) * NS_PER_SECOND +
	       (reaped.ru_utime.tv_usec + reaped.ru_stime.tv_usec) * NS_PER_MICROSECOND;
	for (size_t i = 0; i < others->threads.count; i++)
		sum += clock_ns(others->threads.items[i]);
	return sum;
}

static long waits_so_far(void)
{
	struct rusage usage = { 0 };

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw;
}

void others_begin(struct others *others)
{
	DIR *threads = open_threads(getpid());
	long self = syscall(SYS_gettid);

	for (int tid; (tid = next_thread(threads));) {
		if (tid != self)
			(void)array_append(&others->threads, THREAD_CLOCK(tid));
	}
	others->cpu_ns = cpu_ns(others);
	others->waits = waits_so_far();
}

bool others_end(struct others *others)
{
	others->waits = waits_so_far() - others->waits;
	return cpu_ns(others) != others->cpu_ns;
}

/* A thread that spins, or whose helper was quick, waits without ever sleeping. */
static bool is_for_waiting(const char *function)
{
	static const char *const patterns[] = {
		"*pthread_cond_*wait",
		"*pthread_cond_signal",
		"*pthread_cond_broadcast",
		"*pthread_barrier_wait",
		"*pthread_join",
		"*sem_*wait",
		"*sem_post",
		"*sched_yield",
		"*wait4",
		"*waitid",
		"GOMP_parallel*",
		"__kmpc_fork_call",
		"exec_blas*",
		"tbb::*wait*",
	};

	for (size_t i = 0; i < sizeof(patterns) / sizeof(*patterns); i++) {
		if (fnmatch(patterns[i], function, 0) == 0)
			return true;
	}
	return false;
}

bool others_were_awaited(const struct others *others, struct steady_cost *cost)
{
	const struct steady_profile_row *rows;
	uint64_t system_calls;
	size_t count = 0;

	/* With no system call, it slept only on a page fault or in the translator. */
	if (others->waits && (steady_cost_count(cost, "syscalls", &system_calls) || system_calls))
		return true;
	steady_cost_functions(cost, &rows, &count);
	for (size_t i = 0; i < count; i++) {
		if (is_for_waiting(rows[i].name))
			return true;
	}
	return false;
}

void others_release(struct others *others)
{
	free(others->threads.items);
}
