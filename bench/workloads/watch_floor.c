/* watch_floor PID INTERVALS MS FILE: the least that a watch can do is sleep, read and write. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static int open_event(int pid, uint64_t config, int leader)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = config,
		.read_format = PERF_FORMAT_GROUP,
		.exclude_kernel = 1,
		.inherit = 1,
	};

	return (int)syscall(SYS_perf_event_open, &attr, pid, -1, leader, 0);
}

int main(int argc, char **argv)
{
	if (argc != 5)
		return 2;

	int pid = (int)strtol(argv[1], NULL, 10);
	int leader = open_event(pid, PERF_COUNT_SW_TASK_CLOCK, -1);
	useconds_t interval_us = 1000 * strtol(argv[3], NULL, 10);
	int out = creat(argv[4], 0666);
	uint64_t values[8];

	if (leader < 0 || open_event(pid, PERF_COUNT_SW_PAGE_FAULTS, leader) < 0 ||
	    open_event(pid, PERF_COUNT_SW_CONTEXT_SWITCHES, leader) < 0 ||
	    open_event(pid, PERF_COUNT_SW_CPU_MIGRATIONS, leader) < 0)
		return 1;
	for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
		usleep(interval_us);

		ssize_t size = read(leader, values, sizeof(values));

		if (size <= 0 || write(out, values, size) != size)
			return 1;
	}
	return 0;
}
