/*
 * All perf calls, and all reads of sysfs and procfs, go through here. Calls that can fail return a
 * negative errno value. A simulator replaces linux.c, and nothing else.
 */
#ifndef HOST_HOST_H
#define HOST_HOST_H

#include <linux/perf_event.h>
#include <poll.h>
#include <sched.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

#include "base/cpus.h"

#define CPU_DIRECTORY "/sys/devices/system/cpu"
#define IDLE_STATE CPU_DIRECTORY "/cpu%d/cpuidle/state%d"
#define DEEP_IDLE_US 10 /* a plain halt, and Intel's C1E, are left within this */

#define HOST_HYPERVISOR_SIZE 64

/* One iteration of host_spin(). On x86, its call is a store too, and its return a load. */
#if defined(__x86_64__) || defined(__aarch64__)
#define HOST_SPIN_INSTRUCTIONS 6
#define HOST_SPIN_BRANCHES 3
#endif
#if defined(__x86_64__)
#define HOST_SPIN_LOADS 2
#else
#define HOST_SPIN_LOADS 1
#endif
#define HOST_SPIN_STORES HOST_SPIN_LOADS

/* In linux.c */

/* Return: a close-on-exec descriptor. */
int host_perf_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int group,
		   unsigned long flags);
void host_perf_close(int fd);
ssize_t host_perf_read(int fd, void *buffer, size_t size);
/* Enable or disable the group that @fd leads. */
int host_perf_enable(int fd, bool enabled);
/* Return: the event's first page, then a log of @log_size bytes, all faulted in; or NULL. */
const volatile struct perf_event_mmap_page *host_perf_map(int fd, size_t log_size);
void host_perf_unmap(const volatile struct perf_event_mmap_page *page, size_t log_size);
/* Have the event @fd write to the mapped log of @log_fd. */
int host_perf_share_log(int fd, int log_fd);
/* Read the hardware counter that a mapped page names with its non-zero @index. */
uint64_t host_counter_read(uint32_t index);

/* Run a loop of @iterations, at least 1. Each has one call and one conditional branch. */
void host_spin(uint64_t iterations);
/* Return: @name, which is the hypervisor's, or "" on bare metal or if it cannot be told. */
const char *host_hypervisor(char name[static HOST_HYPERVISOR_SIZE]);
/* Return: 0 if the clock cannot be read. */
uint64_t host_clock_ns(clockid_t clock);
/* Sleep as poll() does. Return: the number of descriptors that are ready. */
int host_poll(struct pollfd *fds, size_t count, uint64_t timeout_ns);
/* The calling thread's affinity. */
int host_affinity_get(struct cpus *cpus);
int host_affinity_set(const struct cpus *cpus);

/* Read at most @size - 1 bytes of a file, and end them with a NUL. Return: their number. */
ssize_t host_file_read(const char *path, char *text, size_t size);
/* Visit the names in a directory, bar "." and "..", until @visit returns non-zero; return that. */
int host_directory_visit(const char *path, int (*visit)(const char *name, void *context),
			 void *context);

/* In files.c, on top of those */

/* Read the file that @format names, without trailing white space. Return: the length. */
ssize_t host_text(char *text, size_t size, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
/* Return: the decimal number in the file that @format names, or else @fallback. */
long host_number(long fallback, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Read the list of CPUs in the file that @format names. Return: false, with none, if that fails. */
bool host_cpus(struct cpus *cpus, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* In "key: value" lines such as those of /proc/cpuinfo, find @key. Return: its value, or NULL. */
const char *host_field(const char *text, const char *key);

#endif
