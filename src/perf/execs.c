#include "perf/execs.h"

#include <string.h>

/* A record costs a quarter of a fault. Only a program with no C library takes fewer than this. */
#define FAULTS_PER_RECORD 8

void execs_watch(struct ring *log, pid_t tid)
{
	/* Records of mappings would do too, but they slow every mmap on the machine. */
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_PAGE_FAULTS,
		.sample_period = FAULTS_PER_RECORD,
		.disabled = 1,
		.enable_on_exec = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		.write_backward = 1, /* so the head is at the newest record, and the older follow */
		.watermark = 1,
		.wakeup_watermark = UINT32_MAX, /* nobody waits */
	};

	ring_open(log, &attr, tid, 0);
}

static struct perf_event_header header_at(const struct ring *log, uint64_t position)
{
	uint64_t word = ring_word(log, position);
	struct perf_event_header header;

	memcpy(&header, &word, sizeof(header));
	return header;
}

bool execs_detached(const struct ring *log)
{
	struct perf_event_header last, before;
	uint64_t head;

	if (!log->page)
		return false;
	head = __atomic_load_n(&log->page->data_head, __ATOMIC_ACQUIRE);
	last = header_at(log, head);
	before = header_at(log, head + last.size);
	/* Nothing follows an exit, so what was read from a log that moved meanwhile was none. */
	return last.type == PERF_RECORD_EXIT && before.type == PERF_RECORD_COMM &&
	       (before.misc & PERF_RECORD_MISC_COMM_EXEC) && log->page->data_head == head;
}
