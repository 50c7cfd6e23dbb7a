/*
 * Tasks that run at once cannot write to one log, so following new tasks takes a log for each CPU,
 * and an event for each CPU and thread. Where that is too dear or cannot be had, one event for each
 * thread still shows that there has been no exec at all.
 */
#include "perf/execs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/descriptors.h"

#define LARGEST_LOG 131072  /* about two hundred programs */
#define ALL_LOGS 4194304    /* bytes */
#define INHERITANCE_NS 1000 /* for one event */
/* A process with several threads seldom runs another program, so its logs must be cheap. */
#define MOST_EVENTS_FOR_THREADS 32

struct exec_record {
	struct perf_event_header header;
	uint64_t task, time;
};

/* A walk through a log from its newest record, as far as the kernel has not overwritten it. */
struct log_walk {
	const struct ring *ring;
	uint64_t position;
	bool overwritten;
};

/* The threads to watch, and how. */
struct watched {
	const struct place *place;
	const pid_t *tids;
	size_t count;
};

static uint64_t head_of(const struct ring *ring)
{
	return __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
}

/* The fields that every record has are at its end. The oldest record of all ends at 0. */
static bool next_record(struct log_walk *walk, struct exec_record *record)
{
	uint64_t word = ring_word(walk->ring, walk->position);

	if (!walk->position)
		return false;
	memcpy(&record->header, &word, sizeof(word));
	walk->position += record->header.size;
	record->task = ring_word(walk->ring, walk->position - 2 * sizeof(word));
	record->time = ring_word(walk->ring, walk->position - sizeof(word));
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	/* A record is written before the head moves, so keep a margin. */
	walk->overwritten = !record->header.size ||
			    walk->position - head_of(walk->ring) > walk->ring->size / 8 * 7;
	return !walk->overwritten;
}

/* The kernel may have overwritten a record that would have told. */
enum logged {
	NO,
	YES,
	UNKNOWN
};

/* Whether the task has logged a record of @type since @exec. It may have moved to another CPU. */
static enum logged follows(const struct execs *execs, size_t likeliest,
			   const struct exec_record *exec, uint32_t type)
{
	enum logged answer = NO;

	for (size_t i = 0; i < execs->log_count; i++) {
		const struct ring *ring = &execs->logs[(likeliest + i) % execs->log_count].ring;
		struct log_walk walk = { ring, head_of(ring), false };
		struct exec_record record;

		while (next_record(&walk, &record) && record.time >= exec->time)
			if (record.task == exec->task && record.header.type == type)
				return YES;
		if (walk.overwritten)
			answer = UNKNOWN;
	}
	return answer;
}

/* Without children, the loss of the counters would be the last record, and so cannot be lost. */
static void note_overrun(struct execs *execs)
{
	if (execs->children && !execs->gap)
		__atomic_store_n(&execs->gap, &cause_logs_overran, __ATOMIC_RELAXED);
}

/* Return: false if the exec is still under way. */
static bool judge(struct execs *execs, size_t log, const struct exec_record *exec)
{
	enum logged mapped = follows(execs, log, exec, PERF_RECORD_MMAP);

	if (mapped == NO && follows(execs, log, exec, PERF_RECORD_EXIT) != YES)
		return false;
	/* It may have done both since the first look. */
	if (mapped == NO)
		mapped = follows(execs, log, exec, PERF_RECORD_MMAP);
	if (mapped == NO)
		__atomic_store_n(&execs->gap, &cause_detached, __ATOMIC_RELAXED);
	else if (mapped == UNKNOWN)
		note_overrun(execs);
	return true;
}

/* Return: whether the log had new records. */
static bool read_log(struct execs *execs, size_t index)
{
	struct exec_log *log = &execs->logs[index];
	uint64_t head = head_of(&log->ring), fresh = log->counted - head;
	uint64_t unjudged = log->judged - head;
	struct log_walk walk = { &log->ring, head, false };
	struct exec_record record;

	log->counted = log->judged = head;
	while (walk.position - head < unjudged && next_record(&walk, &record)) {
		if (record.header.type == PERF_RECORD_FORK && walk.position - head <= fresh)
			__atomic_add_fetch(&execs->starts, 1, __ATOMIC_RELAXED);
		if (record.header.type == PERF_RECORD_COMM &&
		    record.header.misc & PERF_RECORD_MISC_COMM_EXEC &&
		    !judge(execs, index, &record))
			log->judged = walk.position;
	}
	if (walk.overwritten)
		note_overrun(execs);
	return fresh;
}

static bool read_logs(void *argument)
{
	struct execs *execs = argument;
	bool any = false;

	for (size_t i = 0; i < execs->log_count; i++)
		any |= read_log(execs, i);
	return any;
}

/* Return: the descriptor, or a negative errno value. */
static int open_event(struct execs *execs, struct perf_event_attr attr, const struct place *place,
		      pid_t tid, int cpu)
{
	int fd;

	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_DUMMY;
	attr.exclude_kernel = attr.exclude_hv = true;
	attr.inherit = place->threads || place->children;
	if (place->threads && !place->children)
		attr_inherit_threads_only(&attr);
	fd = host_perf_open(&attr, tid, cpu, -1, 0);
	if (fd < 0 || array_append(&execs->events, fd))
		return fd;
	host_perf_close(fd);
	return -ENOMEM;
}

/* Return: 0 or a negative errno value, as do the next two. */
static int open_log(struct execs *execs, const struct watched *watched, int cpu, size_t size)
{
	const struct perf_event_attr attr = {
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
		.comm = 1,
		.comm_exec = 1,
		.mmap = 1,
		.write_backward = 1, /* so the head is at the newest record, and the older follow */
		.watermark = 1,
		.wakeup_watermark = size / 16,
	};
	struct ring *ring = &execs->logs[execs->log_count].ring;

	*ring = (struct ring){ .size = size };
	for (size_t i = 0; i < watched->count; i++) {
		int fd = open_event(execs, attr, watched->place, watched->tids[i], cpu);

		/* A thread that has ended runs nothing. */
		if (fd == -ESRCH)
			continue;
		if (fd < 0)
			return fd;
		if (ring->page && host_perf_share_log(fd, ring->fd))
			return -EINVAL;
		if (ring->page)
			continue;
		ring->fd = fd;
		ring->page = host_perf_map(fd, size);
		if (!ring->page)
			return -ENOMEM;
		execs->log_count++;
	}
	return 0;
}

static int open_logs(struct execs *execs, const struct watched *watched)
{
	bool inherited = watched->place->threads || watched->place->children;
	size_t count = 1, size = getpagesize();
	struct cpus cpus;
	int result = -ENOMEM;

	if (inherited) {
		target_present_cpus(&cpus);
		count = cpus_count(&cpus);
	}
	if (!watched->place->children && watched->count > 1 &&
	    watched->count * count > MOST_EVENTS_FOR_THREADS)
		return -E2BIG;
	while (watched->place->children && size < LARGEST_LOG && 2 * size * count <= ALL_LOGS)
		size *= 2;
	/* Smaller logs may fit in what is left of the allowance of locked memory. */
	for (; result == -ENOMEM && size >= (size_t)getpagesize(); size /= 2) {
		int cpu = -1;

		execs_close(execs);
		execs->logs = calloc(count, sizeof(*execs->logs));
		result = execs->logs ? 0 : -ENOMEM;
		for (size_t i = 0; !result && i < count; i++) {
			cpu = inherited ? cpus_next(&cpus, cpu) : -1;
			result = open_log(execs, watched, cpu, size);
		}
	}
	return result;
}

static int open_detectors(struct execs *execs, const struct watched *watched)
{
	const struct perf_event_attr attr = { .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED,
					      .disabled = 1,
					      .enable_on_exec = 1 };

	execs_close(execs);
	for (size_t i = 0; i < watched->count; i++) {
		int fd = open_event(execs, attr, watched->place, watched->tids[i], -1);

		if (fd < 0 && fd != -ESRCH)
			return fd;
	}
	return 0;
}

static bool has_raised_limit(const struct target *target, int result)
{
	return result == -EMFILE && target->may_raise_limit && descriptors_raise_limit();
}

void execs_watch(struct execs *execs, const struct target *target,
		 const struct thread_list *threads)
{
	const struct place *place = &target->place;
	const struct watched watched = { place, target->process ? threads->items : &place->pid,
					 target->process ? threads->count : 1 };
	bool is_command = place->children && !target->process; /* and so sure to make an exec */
	int result;

	do
		result = open_logs(execs, &watched);
	while (has_raised_limit(target, result));
	if (result && !is_command) {
		do
			result = open_detectors(execs, &watched);
		while (has_raised_limit(target, result));
	}
	if (result) {
		execs_close(execs);
		execs->gap = &cause_logs_lacking;
	}
	execs->children = place->children;
	if (execs->children && execs->log_count)
		execs->drain =
			drain_start(execs->events.items, execs->events.count, read_logs, execs);
}

void execs_close(struct execs *execs)
{
	drain_stop(execs->drain);
	execs->drain = NULL;
	for (size_t i = 0; execs->logs && i < execs->log_count; i++)
		host_perf_unmap(execs->logs[i].ring.page, execs->logs[i].ring.size);
	execs_disown(execs);
	free(execs->logs);
	free(execs->events.items);
	memset(execs, 0, sizeof(*execs));
}

void execs_disown(struct execs *execs)
{
	drain_disown(execs->drain);
	execs->drain = NULL;
	execs->log_count = 0;
	while (execs->events.count)
		host_perf_close(execs->events.items[--execs->events.count]);
}

static bool has_run(int detector)
{
	uint64_t value_and_time[2];

	return host_perf_read(detector, value_and_time, sizeof(value_and_time)) <= 0 ||
	       value_and_time[1];
}

const struct cause *execs_check(struct execs *execs)
{
	if (execs->drain)
		drain_now(execs->drain);
	else
		read_logs(execs);
	for (size_t i = 0; !execs->log_count && !execs->gap && i < execs->events.count; i++)
		if (has_run(execs->events.items[i]))
			execs->gap = &cause_exec_unlogged;
	return __atomic_load_n(&execs->gap, __ATOMIC_RELAXED);
}

uint64_t execs_cost_ns(const struct execs *execs)
{
	return __atomic_load_n(&execs->starts, __ATOMIC_RELAXED) * execs->log_count *
	       INHERITANCE_NS;
}

void execs_reset_cost(struct execs *execs)
{
	if (!execs->log_count)
		return;
	execs_check(execs);
	__atomic_store_n(&execs->starts, 0, __ATOMIC_RELAXED);
}
