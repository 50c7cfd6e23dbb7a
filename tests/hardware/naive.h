/* perf_event_open as a first program would use it, on a real kernel. */
#ifndef HARDWARE_NAIVE_H
#define HARDWARE_NAIVE_H

#include <sys/syscall.h>
#include <unistd.h>

#include "hardware/testing.h"
#include "hardware/work.h"

#define NAIVE_INSTRUCTIONS naive_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS)

/* Counters also see the calls around the work, and in the lab some of the other CPUs' work. */
#define assert_about(count, expected) \
	assert_in_range(count, expected, (expected) + (expected) / 50 + 20000)

static inline int naive_try(struct perf_event_attr attr, pid_t pid, int cpu, int leader)
{
	return (int)syscall(SYS_perf_event_open, &attr, pid, cpu, leader, PERF_FLAG_FD_CLOEXEC);
}

static inline int naive_open(struct perf_event_attr attr, pid_t pid, int cpu, int leader)
{
	int fd = naive_try(attr, pid, cpu, leader);

	assert_true(fd >= 0);
	return fd;
}

static inline struct naive_count naive_read(int fd)
{
	struct naive_count count;

	assert_int_equal(read(fd, &count, sizeof(count)), sizeof(count));
	return count;
}

static inline void close_all(const int *fds, int count)
{
	while (count--)
		close(fds[count]);
}

/* As another user would, pin @count counters of CPU 0. */
static inline void rival_pins(int *fds, int count)
{
	struct perf_event_attr attr = NAIVE_INSTRUCTIONS;

	attr.pinned = 1;
	while (count--)
		fds[count] = naive_open(attr, -1, 0, -1);
}

/* For steady_measure(). */
static inline void spin_for(void *turns)
{
	work_spin(*(const uint64_t *)turns);
}

#endif
