/* Running the same tests with each of the kernel's accounts: perf, perf in user mode, and none. */
#ifndef UNIT_ACCOUNTS_H
#define UNIT_ACCOUNTS_H

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "hardware/testing.h"
#include "programs/scenarios/filter.h"

#define NOBODY 65534
#define MILLISECOND 1000000

static inline bool perf_is_allowed(void)
{
	return steady_diagnose(STEADY_CAN_OPEN_EVENTS, NULL) == 0;
}

static inline bool kernel_mode_is_allowed(void)
{
	return steady_diagnose(STEADY_CAN_COUNT_KERNEL, NULL) == 0;
}

/* Return: @pages that fault at their first touch, one by one. */
static inline char *fresh_pages(size_t pages)
{
	char *memory = mmap(NULL, pages * getpagesize(), PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(memory, pages * getpagesize(), MADV_NOHUGEPAGE);
	return memory;
}

static inline void fault(size_t pages)
{
	volatile char *memory = fresh_pages(pages);

	for (size_t i = 0; i < pages; i++)
		memory[i * getpagesize()] = 1;
	munmap((void *)memory, pages * getpagesize());
}

/* A first call may fault on its own code, and a sanitizer on its shadow of the pages. */
#define assert_faults(value, pages) assert_in_range(value, pages, (pages) + (pages) / 4 + 60)

static inline void burn(long ns)
{
	struct timespec start, now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
	do
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	while ((now.tv_sec - start.tv_sec) * 1000000000 + now.tv_nsec - start.tv_nsec < ns);
}

static inline int open_descriptors(void)
{
	DIR *directory = opendir("/proc/self/fd");
	int count = 0;

	while (directory && readdir(directory))
		count++;
	if (directory)
		closedir(directory);
	return count;
}

static inline int exit_status_of(pid_t child)
{
	int status;

	return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static inline int run_with_each_account(const struct CMUnitTest *tests, size_t count)
{
	static const char *const names[] = { "as started", "ordinary user", "perf forbidden" };
	int failures = 0;

	for (size_t i = 0; i < LENGTH(names); i++) {
		pid_t child;

		if (i == 1 && geteuid())
			continue;
		fflush(NULL);
		child = fork();
		if (child) {
			failures += exit_status_of(child) != 0;
			continue;
		}
		/* A root that cannot change its user runs them as itself again. */
		if (i == 1 && setgid(NOBODY) == 0 && setuid(NOBODY) == 0)
			prctl(PR_SET_DUMPABLE, 1);
		if (i == 2 && !filter_one_call(SYS_perf_event_open, SECCOMP_RET_ERRNO | EPERM,
					       SECCOMP_RET_ALLOW))
			_exit(EXIT_FAILURE);
		print_message("%s\n", names[i]);
		exit(_cmocka_run_group_tests(names[i], tests, count, NULL, NULL));
	}
	return failures;
}

#endif
