/*
 * Only the kernel calls that any correct counter of another process must make.
 *
 * floor attach PID COMMAND...             its CPU time, while COMMAND runs
 * floor append PID INTERVALS MS FILE      four software events; 40 bytes for each interval
 * floor replace PID INTERVALS MS FILE     the same, replacing FILE atomically with 3,000 bytes
 */
#include <dirent.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <spawn.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "require.h"

#define THREADS_MAX 16384
#define DRAFT "floor.tmp"

/* The time that a group runs is its thread's CPU time, so the clock needs no event of its own. */
static const uint64_t events[] = { PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_CONTEXT_SWITCHES,
				   PERF_COUNT_SW_CPU_MIGRATIONS };
static int tids[THREADS_MAX], leaders[THREADS_MAX], thread_count;

static int list_threads(const char *pid)
{
	struct dirent *entry;
	char path[64];
	int count = 0;
	DIR *threads;

	snprintf(path, sizeof(path), "/proc/%s/task", pid);
	REQUIRE(threads = opendir(path));
	while (count < THREADS_MAX && (entry = readdir(threads)))
		if (entry->d_name[0] != '.')
			tids[count++] = (int)strtol(entry->d_name, NULL, 10);
	closedir(threads);
	return count;
}

static int open_event(int tid, uint64_t config, int leader, int group_size)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = config,
		.read_format =
			PERF_FORMAT_TOTAL_TIME_RUNNING | (group_size > 1 ? PERF_FORMAT_GROUP : 0),
		.disabled = leader < 0 && group_size > 1,
		.exclude_kernel = 1,
		.inherit = 1,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, tid, -1, leader, PERF_FLAG_FD_CLOEXEC);

	REQUIRE(fd >= 0);
	return fd;
}

static void attach(const char *pid, int group_size)
{
	thread_count = list_threads(pid);
	for (int i = 0; i < thread_count; i++) {
		leaders[i] = open_event(tids[i], events[0], -1, group_size);
		for (int member = 1; member < group_size; member++)
			open_event(tids[i], events[member], leaders[i], group_size);
		if (group_size > 1)
			ioctl(leaders[i], PERF_EVENT_IOC_ENABLE, 0);
	}
	/* A thread that started meanwhile may have no counter. */
	REQUIRE(list_threads(pid) == thread_count);
}

static void read_threads(void)
{
	uint64_t values[5];

	for (int i = 0; i < thread_count; i++)
		REQUIRE(read(leaders[i], values, sizeof(values)) > 0);
}

static void run(char **command)
{
	pid_t child;

	REQUIRE(posix_spawnp(&child, command[0], NULL, NULL, command, environ) == 0);
	waitpid(child, NULL, 0);
	read_threads();
}

/* A plain rename is dearer on ext4, which then writes the new file out. */
static void replace(const char *path, const char *text, size_t size)
{
	int draft = creat(DRAFT, 0666);

	REQUIRE(write(draft, text, size) > 0 && close(draft) == 0);
	if (renameat2(AT_FDCWD, DRAFT, AT_FDCWD, path, RENAME_EXCHANGE) == 0)
		unlink(DRAFT);
	else
		REQUIRE(rename(DRAFT, path) == 0);
}

static void watch(long intervals, long ms, const char *path, int replacing)
{
	static const char text[3000];
	int out = creat(path, 0666);

	while (intervals-- > 0) {
		usleep(1000 * ms);
		read_threads();
		if (replacing)
			replace(path, text, sizeof(text));
		else
			REQUIRE(write(out, text, 40) > 0);
	}
}

int main(int argc, char **argv)
{
	struct rlimit limit;

	REQUIRE(argc > 3 && getrlimit(RLIMIT_NOFILE, &limit) == 0);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
	if (strcmp(argv[1], "attach") == 0) {
		attach(argv[2], 1);
		run(argv + 3);
		return 0;
	}
	REQUIRE(argc == 6);
	attach(argv[2], sizeof(events) / sizeof(*events));
	watch(strtol(argv[3], NULL, 10), strtol(argv[4], NULL, 10), argv[5],
	      strcmp(argv[1], "replace") == 0);
	return 0;
}
