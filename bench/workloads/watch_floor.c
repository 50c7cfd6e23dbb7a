/* watch_floor PID INTERVALS MS FILE: all that a watch must do is sleep, read each thread, write. */
#include <dirent.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define THREADS_MAX 2048

static int open_event(int tid, uint64_t config, int leader)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = config,
		.read_format = PERF_FORMAT_GROUP,
		.disabled = leader < 0,
		.exclude_kernel = 1,
		.inherit = 1,
	};

	return (int)syscall(SYS_perf_event_open, &attr, tid, -1, leader, 0);
}

static int open_threads(const char *pid, int *leaders)
{
	struct dirent *entry;
	char path[64];
	int count = 0;
	DIR *threads;

	snprintf(path, sizeof(path), "/proc/%s/task", pid);
	threads = opendir(path);
	while (threads && count < THREADS_MAX && (entry = readdir(threads))) {
		int tid = (int)strtol(entry->d_name, NULL, 10);
		int leader = tid ? open_event(tid, PERF_COUNT_SW_TASK_CLOCK, -1) : -1;

		if (leader < 0)
			continue;
		open_event(tid, PERF_COUNT_SW_PAGE_FAULTS, leader);
		open_event(tid, PERF_COUNT_SW_CONTEXT_SWITCHES, leader);
		open_event(tid, PERF_COUNT_SW_CPU_MIGRATIONS, leader);
		ioctl(leader, PERF_EVENT_IOC_ENABLE, 0);
		leaders[count++] = leader;
	}
	return count;
}

int main(int argc, char **argv)
{
	int leaders[THREADS_MAX], count, out;
	uint64_t values[5] = { 0 };
	struct rlimit limit;

	if (argc != 5 || getrlimit(RLIMIT_NOFILE, &limit))
		return 2;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
	out = creat(argv[4], 0666);
	count = open_threads(argv[1], leaders);
	for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
		usleep(1000 * strtol(argv[3], NULL, 10));
		for (int i = 0; i < count; i++)
			(void)!read(leaders[i], values, sizeof(values));
		if (!values[0] || write(out, values, sizeof(values)) < 0)
			return 1;
	}
	return 0;
}
