/* The host's perf calls, clocks and affinity, answered by the model. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "model.h"
#include "wrap.h"

/* These pass in kernel mode, so that counts of user mode are exact. */
#define SYSTEM_CALL_NS 500
#define CLOCK_NS 20
#define RDPMC_NS 10
#define TRAPPED_RDPMC_NS 2000

WRAPS(host_perf_open);
WRAPS(host_perf_close);
WRAPS(host_perf_read);
WRAPS(host_perf_enable);
WRAPS(host_perf_map);
WRAPS(host_perf_unmap);
WRAPS(host_counter_read);
WRAPS(host_spin);
WRAPS(host_hypervisor);
WRAPS(host_clock_ns);
WRAPS(host_poll);
WRAPS(host_affinity_get);
WRAPS(host_affinity_set);
WRAPS(sched_getcpu);

/* A descriptor that the library does not hold is a bug in it. */
static struct sim_event *find(int fd)
{
	for_each_event (event)
		if (event->fd == fd && fd >= 0)
			return event;
	abort();
}

static bool is_forbidden(const struct perf_event_attr *attr, pid_t pid)
{
	return world.paranoid >= 3 || (world.paranoid >= 2 && !attr->exclude_kernel) ||
	       (world.paranoid >= 1 && pid == -1);
}

/* Any pid but -1 is the one thread. Descriptors are real, so their limit is too. */
int WRAP(host_perf_open)(const struct perf_event_attr *attr, pid_t pid, int cpu, int group,
			 unsigned long flags)
{
	struct sim_event *event;
	int fd, result;

	sim_run_in_kernel(SYSTEM_CALL_NS);
	sim_statistics.opens++;
	if (world.open_failure && world.opens_left-- <= 0)
		return -world.open_failure;
	if (is_forbidden(attr, pid))
		return -EACCES;
	fd = eventfd(0, EFD_CLOEXEC);
	if (fd < 0)
		return -errno;
	result = event_open(attr, pid, cpu, group < 0 ? NULL : find(group), &event);
	if (result) {
		close(fd);
		return result;
	}
	sim_statistics.descriptors++;
	return event->fd = fd;
}

void WRAP(host_perf_close)(int fd)
{
	event_close(find(fd));
	close(fd);
	sim_statistics.descriptors--;
	sim_run_in_kernel(SYSTEM_CALL_NS);
}

static uint64_t *put_times(uint64_t *out, const struct sim_event *event, uint64_t format)
{
	if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		*out++ = event->enabled;
	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		*out++ = event->running;
	return out;
}

ssize_t WRAP(host_perf_read)(int fd, void *buffer, size_t size)
{
	static uint64_t words[3 + 2 * MAX_EVENTS];
	const struct sim_event *target = find(fd);
	uint64_t format = target->attr.read_format, *out = words + 1;
	size_t length;

	sim_run_in_kernel(SYSTEM_CALL_NS);
	sim_statistics.reads++;
	/* x86_perf_event_update() runs rdpmc too. */
	if (world.machine->guest && target->core && target->state == STATE_ACTIVE)
		sim_run_in_kernel(TRAPPED_RDPMC_NS);
	if (target->state == STATE_ERROR)
		return 0;
	words[0] = format & PERF_FORMAT_GROUP ? 0 : target->count_1024 / 1024;
	out = put_times(out, format & PERF_FORMAT_GROUP ? target->leader : target, format);
	for_each_event (event) {
		if (format & PERF_FORMAT_GROUP ? event->leader != target->leader : event != target)
			continue;
		if (format & PERF_FORMAT_GROUP) {
			words[0]++;
			*out++ = event->count_1024 / 1024;
		}
		if (format & PERF_FORMAT_ID)
			*out++ = event->fd;
	}
	length = (out - words) * sizeof(*words);
	if (length > size)
		return -ENOSPC;
	memcpy(buffer, words, length);
	if (world.read_delay_ns)
		sim_run(world.read_delay_ns);
	world.read_delay_ns = 0;
	return (ssize_t)length;
}

int WRAP(host_perf_enable)(int fd, bool enabled)
{
	struct sim_event *event = find(fd);

	sim_run_in_kernel(SYSTEM_CALL_NS);
	if (enabled && event->state < STATE_INACTIVE) {
		event->state = STATE_INACTIVE;
		schedule_all();
	} else if (!enabled && event->state >= STATE_INACTIVE) {
		schedule_take_off(event);
		event->state = STATE_OFF;
	}
	return 0;
}

const volatile struct perf_event_mmap_page *WRAP(host_perf_map)(int fd, size_t log_size)
{
	struct sim_event *event = find(fd);

	if (event->page || (event->attr.inherit && event->cpu < 0))
		return NULL;
	/* The model writes no records, so a log stays empty. */
	event->page = calloc(1, sizeof(*event->page) + log_size);
	if (!event->page)
		abort();
	event->page->data_offset = sizeof(*event->page);
	event->page->cap_bit0_is_deprecated = 1;
	event->page->cap_user_rdpmc = event->core && !world.no_user_reads;
	event->page->pmc_width = COUNTER_BITS;
	page_update(event);
	sim_statistics.pages++;
	return event->page;
}

void WRAP(host_perf_unmap)(const volatile struct perf_event_mmap_page *page, size_t log_size)
{
	for_each_event (event)
		if (event->page == page)
			event->page = NULL;
	free((void *)page);
	sim_statistics.pages--;
}

/* As on hardware, a counter that the thread does not hold gives some other number. */
uint64_t WRAP(host_counter_read)(uint32_t index)
{
	const struct core_model *core;

	sim_run_in_kernel(world.machine->guest ? TRAPPED_RDPMC_NS : RDPMC_NS);
	sim_statistics.rdpmcs++;
	if (world.cpu_at_rdpmc >= 0)
		sim_migrate(world.cpu_at_rdpmc);
	world.cpu_at_rdpmc = -1;
	core = &world.machine->cores[!(world.machine->cores[0].cpus >> world.cpu & 1)];
	sim_statistics.faults +=
		(int)(index - 1) % (1 << 30) >= ((index - 1) >> 30 ? core->fixed : core->general);
	for_each_event (event)
		if (event->page && event->page->index == index &&
		    (event->cpu < 0 || event->cpu == world.cpu))
			return (event->count_1024 / 1024 - event->page->offset) &
			       ((1ULL << COUNTER_BITS) - 1);
	return 0xbadbadbad;
}

void WRAP(host_spin)(uint64_t turns)
{
	world.in_known_loop = true;
	sim_run(HOST_SPIN_INSTRUCTIONS * turns);
	world.in_known_loop = false;
}

const char *WRAP(host_hypervisor)(char name[static HOST_HYPERVISOR_SIZE])
{
	snprintf(name, HOST_HYPERVISOR_SIZE, "%s", world.machine->guest ? "KVM" : "");
	return name;
}

uint64_t WRAP(host_clock_ns)(clockid_t clock)
{
	bool cpu_time =
		clock == CLOCK_THREAD_CPUTIME_ID || clock == CLOCK_PROCESS_CPUTIME_ID || clock < 0;

	sim_run_in_kernel(CLOCK_NS);
	return cpu_time ? world.thread_time : world.now;
}

/* The one thread stands for the target too, which works while its watcher sleeps. */
int WRAP(host_poll)(struct pollfd *fds, size_t count, uint64_t timeout_ns)
{
	sim_run(timeout_ns);
	return REAL(host_poll)(fds, count, 0);
}

int WRAP(host_affinity_get)(struct cpus *cpus)
{
	*cpus = (struct cpus){ 0 };
	for (int cpu = 0; cpu < SIM_CPUS; cpu++)
		if (world.affinity >> cpu & 1)
			cpus_add(cpus, cpu);
	return 0;
}

int WRAP(host_affinity_set)(const struct cpus *cpus)
{
	unsigned affinity = 0;

	for (int cpu = 0; cpu < SIM_CPUS; cpu++)
		affinity |= (cpus_has(cpus, cpu) ? 1U : 0U) << cpu;
	if (!affinity)
		return -EINVAL;
	world.affinity = affinity;
	if (!(affinity >> world.cpu & 1))
		sim_migrate(__builtin_ctz(affinity));
	return 0;
}

int WRAP(sched_getcpu)(void)
{
	return world.cpu;
}
