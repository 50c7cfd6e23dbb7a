#include "perf/execs.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#define COMMAND_LOG_SIZE 65536 /* about a hundred programs */

struct record {
	struct perf_event_header header;
	uint64_t task, time;
};

/* A walk through a log from its newest record, as far as the kernel has not overwritten it. */
struct walk {
	const struct ring *ring;
	uint64_t position;
};

static uint64_t head_of(const struct ring *ring)
{
	return __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
}

static bool open_log(struct execs *execs, pid_t tid, int cpu, size_t size)
{
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
		.inherit = cpu >= 0,
		.disabled = 1,
		.enable_on_exec = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.comm = 1,
		.comm_exec = 1,
		.mmap = 1,
		.write_backward = 1, /* so the head is at the newest record, and the older follow */
		.watermark = 1,
		.wakeup_watermark = UINT32_MAX, /* nobody waits */
	};
	bool opened = ring_open(&execs->logs[execs->count].ring, &attr, tid, cpu, size);

	execs->count += opened;
	return opened;
}

static void close_logs(struct execs *execs)
{
	while (execs->count)
		ring_close(&execs->logs[--execs->count].ring);
}

static bool open_on_each_cpu(struct execs *execs, const pid_t *tids, size_t count, size_t size)
{
	struct cpus online;

	target_online_cpus(&online);
	if (count * cpus_count(&online) > EXECS_MOST_LOGS)
		return false;
	for (size_t i = 0; i < count; i++)
		cpus_for_each(cpu, &online) if (!open_log(execs, tids[i], cpu, size)) return false;
	return true;
}

void execs_watch(struct execs *execs, const struct target *target,
		 const struct thread_list *threads)
{
	const struct place *place = &target->place;
	size_t size = place->children ? COMMAND_LOG_SIZE : 0;

	execs->logs = calloc(EXECS_MOST_LOGS, sizeof(*execs->logs));
	execs->only = target->process && !place->children ? place->pid : 0;
	if (!execs->logs ||
	    (target->process ? open_on_each_cpu(execs, threads->items, threads->count, size)
			     : place->children && open_on_each_cpu(execs, &place->pid, 1, size)))
		return;
	close_logs(execs);
	/* An event that is not inherited would make each switch in a command dearer. */
	if (target->process || !place->children)
		open_log(execs, place->pid, -1, 0);
}

void execs_close(struct execs *execs)
{
	close_logs(execs);
	free(execs->logs);
	*execs = (struct execs){ 0 };
}

void execs_disown(struct execs *execs)
{
	while (execs->count)
		ring_disown(&execs->logs[--execs->count].ring);
}

/* The fields that every record has are at its end. */
static bool next_record(struct walk *walk, struct record *record)
{
	uint64_t word = ring_word(walk->ring, walk->position);

	memcpy(&record->header, &word, sizeof(word));
	walk->position += record->header.size;
	record->task = ring_word(walk->ring, walk->position - 2 * sizeof(word));
	record->time = ring_word(walk->ring, walk->position - sizeof(word));
	return record->header.size && walk->position - head_of(walk->ring) <= walk->ring->size;
}

static bool next_of_task(struct walk *walk, uint64_t task, struct record *record)
{
	while (next_record(walk, record))
		if (record->task == task)
			return true;
	return false;
}

/* A task may exec and end on one CPU, and run on others between. */
static bool ran_between(const struct execs *execs, const struct record *exec,
			const struct record *exit)
{
	for (int i = 0; i < execs->count; i++) {
		const struct ring *ring = &execs->logs[i].ring;
		struct walk walk = { ring, head_of(ring) };
		struct record record = { .time = UINT64_MAX };

		while (next_record(&walk, &record) && record.time > exec->time)
			if (record.task == exec->task && record.time < exit->time)
				return true;
		/* What would have shown that may have been overwritten. */
		if (record.header.size && record.time > exec->time)
			return true;
	}
	return false;
}

static bool is_watched(const struct execs *execs, const struct record *record)
{
	pid_t ids[2]; /* of the process and the thread */

	memcpy(ids, &record->task, sizeof(ids));
	return !execs->only || ids[0] == execs->only;
}

static bool shows_detachment(const struct execs *execs, struct exec_log *log)
{
	uint64_t head = head_of(&log->ring), unread = log->head - head;
	struct walk walk = { &log->ring, head };
	struct record exit, before;

	log->head = head;
	while (walk.position - head < unread && next_record(&walk, &exit)) {
		struct walk older = walk;

		if (exit.header.type == PERF_RECORD_EXIT && is_watched(execs, &exit) &&
		    next_of_task(&older, exit.task, &before) &&
		    before.header.type == PERF_RECORD_COMM &&
		    before.header.misc & PERF_RECORD_MISC_COMM_EXEC &&
		    !ran_between(execs, &before, &exit))
			return true;
	}
	return false;
}

bool execs_detached(struct execs *execs)
{
	for (int i = 0; i < execs->count && !execs->detached; i++)
		execs->detached = shows_detachment(execs, &execs->logs[i]);
	return execs->detached;
}
