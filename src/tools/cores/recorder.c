#include "tools/cores/recorder.h"

#include "base/error.h"
#include "base/rseq.h"
#include "tools/cores/switches.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#define WARM_UP_PAIRS 4

/*
 * All that a pair writes. A fork leaves this memory writable in the parent, so that it never
 * faults, and blank in the child, where the buffer therefore looks full.
 */
struct sample_log {
	uint64_t *next, *limit;
	pthread_t owner;
	bool begun;
	int cpu;
	uint64_t start, faults;
	uint64_t phase, overflow;
	struct switches switches;
	uint64_t totals[MAX_EVENTS];
	uint64_t rows[]; /* as in a result, but timed in ticks */
};

static size_t row_words(const struct recorder *recorder)
{
	return SAMPLE_WORDS + recorder->event_count;
}

static uint64_t faults_so_far(void)
{
	struct rusage usage = { 0 };

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_minflt + usage.ru_majflt;
}

static bool on_own_thread(const struct sample_log *log)
{
	return pthread_equal(pthread_self(), log->owner);
}

/* The dearest reads are outermost, and the timestamps innermost. */
static void begin(struct steady_probe *probe)
{
	struct recorder *recorder = (struct recorder *)probe;
	struct sample_log *log = recorder->log;

	if (log->next == log->limit)
		return;
	log->begun = true;
	if (!on_own_thread(log)) {
		log->cpu = sched_getcpu();
		log->start = ticks_now(&recorder->clock);
		return;
	}
	if (recorder->faults)
		log->faults = faults_so_far();
	if (recorder->set)
		steady_peek(recorder->set, log->totals);
	log->cpu = sched_getcpu();
	log->start = ticks_now(&recorder->clock);
	if (switches_check(&log->switches, log->start)) {
		log->cpu = sched_getcpu();
		log->start = switches_restart(&log->switches, &recorder->clock);
	}
}

static void take_counts(struct recorder *recorder, uint64_t *counts)
{
	bool full = steady_peek(recorder->set, counts) == 0;

	for (size_t i = 0; i < recorder->event_count; i++)
		counts[i] = full ? counts[i] - recorder->log->totals[i] : STEADY_UNKNOWN;
}

static void end(struct steady_probe *probe)
{
	struct recorder *recorder = (struct recorder *)probe;
	uint64_t now = ticks_now(&recorder->clock);
	struct sample_log *log = recorder->log;

	if (!log->begun) {
		log->overflow += log->next == log->limit;
		return;
	}

	struct steady_sample *sample = (struct steady_sample *)log->next;
	uint64_t cpu = log->cpu < 0 ? 0 : log->cpu;

	if (on_own_thread(log)) {
		bool switched = switches_check(&log->switches, now);

		if (recorder->set)
			take_counts(recorder, log->next + SAMPLE_WORDS);
		*sample = (struct steady_sample){ .cpu = cpu, .page_faults = STEADY_UNKNOWN };
		if (switched) {
			sample->moved = sched_getcpu() != log->cpu;
			now = switches_collect(&log->switches, &recorder->clock, log->start, now,
					       sample);
		}
		if (recorder->faults)
			sample->page_faults = faults_so_far() - log->faults;
	} else {
		/* The counters and the switches are those of the thread that opened the probe. */
		memset(sample, 0xff, row_words(recorder) * sizeof(uint64_t));
		sample->cpu = cpu;
	}
	sample->phase = log->phase;
	sample->start_ns = log->start;
	sample->ns = now - log->start;
	log->next += row_words(recorder);
	log->begun = false;
}

static int map_log(struct recorder *recorder, size_t rows, struct steady_error *error)
{
	size_t words = rows * row_words(recorder);
	size_t size = sizeof(struct sample_log) + words * sizeof(uint64_t);
	struct sample_log *log = mmap(NULL, size, PROT_READ | PROT_WRITE,
				      MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (log == MAP_FAILED)
		return error_no_memory(error);
	madvise(log, size, MADV_WIPEONFORK);
	/* Beyond the user's limit on locked memory, the pages are still present unless swapped. */
	mlock(log, size);
	log->next = log->rows;
	log->limit = log->rows + words;
	log->owner = pthread_self();
	recorder->log = log;
	recorder->mapped = size;
	return 0;
}

static void record_nothing(struct recorder *recorder, int pairs)
{
	struct steady_probe *volatile probe = &recorder->calls;

	for (int i = 0; i < pairs; i++) {
		steady_probe_begin(probe);
		steady_probe_end(probe);
	}
}

/* Take every path once, so that none of them faults or looks up a symbol in a real sample. */
static void warm_up(struct recorder *recorder)
{
	struct sample_log *log = recorder->log;
	uint64_t now = switches_restart(&log->switches, &recorder->clock);

	switches_collect(&log->switches, &recorder->clock, now, now, &(struct steady_sample){ 0 });
	record_nothing(recorder, WARM_UP_PAIRS);
	log->next = log->rows;
}

static int start_counting(struct recorder *recorder, const char *events, struct steady_error *error)
{
	recorder->set = steady_open(events, &native_options, error);
	if (!recorder->set)
		return -EINVAL;
	steady_start(recorder->set);
	return 0;
}

/* One event that is not counted would spoil every peek, and with it the other events. */
static int drop_absent_events(struct recorder *recorder, struct steady_error *error)
{
	char *kept = NULL;
	size_t size = 0;
	FILE *list = open_memstream(&kept, &size);

	if (!list)
		return error_no_memory(error);
	for (size_t i = 0; i < recorder->event_count; i++) {
		struct steady_reading reading = { .status = STEADY_MISSING };

		steady_read_at(recorder->set, i, &reading);
		recorder->absent[i] = reading.status != STEADY_COUNTED;
		recorder->absent_count += recorder->absent[i];
		if (!recorder->absent[i])
			(void)fprintf(list, "%s%s", i > recorder->absent_count ? "," : "",
				      reading.event);
	}

	int status = fclose(list) ? error_no_memory(error) : 0;

	if (status == 0 && recorder->absent_count) {
		steady_close(recorder->set);
		recorder->set = NULL;
		recorder->event_count -= recorder->absent_count;
		status = recorder->event_count ? start_counting(recorder, kept, error) : 0;
	}
	free(kept);
	return status;
}

int recorder_open(struct recorder *recorder, const struct event_pass *pass, size_t capacity,
		  bool faults, struct steady_error *error)
{
	*recorder = (struct recorder){
		.calls = { begin, end },
		.event_count = pass->count,
		.faults = faults,
	};

	int status = pass->count ? start_counting(recorder, pass->list, error) : 0;

	if (status == 0 && recorder->set)
		status = drop_absent_events(recorder, error);
	if (status == 0)
		status = map_log(recorder, EMPTY_PAIRS + capacity, error);
	if (status < 0) {
		steady_close(recorder->set);
		return status;
	}
	ticks_calibrate(&recorder->clock);
	switches_open(&recorder->log->switches, &recorder->clock);
	warm_up(recorder);
	recorder_set_phase(recorder, STEADY_PHASE_EMPTY);
	record_nothing(recorder, EMPTY_PAIRS);
	recorder_set_phase(recorder, STEADY_PHASE_WARM);
	return 0;
}

void recorder_close(struct recorder *recorder)
{
	steady_close(recorder->set);
	switches_close(&recorder->log->switches);
	munmap(recorder->log, recorder->mapped);
}

void recorder_set_phase(struct recorder *recorder, enum steady_phase phase)
{
	recorder->log->phase = phase;
}

size_t recorder_count(const struct recorder *recorder)
{
	const struct sample_log *log = recorder->log;

	return log->next ? (size_t)(log->next - log->rows) / row_words(recorder) : 0;
}

uint64_t recorder_overflow(const struct recorder *recorder)
{
	return recorder->log->overflow;
}

/* The C library finds the CPU in the vDSO on x86, and elsewhere only through rseq. */
static bool cpu_needs_syscall(void)
{
#if defined(__x86_64__)
	return false;
#else
	return !&__rseq_size || !__rseq_size;
#endif
}

bool recorder_makes_syscalls(const struct recorder *recorder)
{
	return recorder->faults || switches_need_syscalls(&recorder->log->switches) ||
	       (recorder->set && !steady_reads_in_user_space(recorder->set)) || cpu_needs_syscall();
}

void recorder_sample(const struct recorder *recorder, size_t index, struct steady_sample *sample,
		     uint64_t *counts)
{
	const struct tick_clock *clock = &recorder->clock;
	const uint64_t *row = recorder->log->rows + index * row_words(recorder);

	memcpy(sample, row, sizeof(*sample));
	sample->round = 0;
	sample->start_ns =
		clock->origin.ns + ticks_to_ns(clock, sample->start_ns - clock->origin.ticks);
	sample->ns = ticks_to_ns(clock, sample->ns);
	row += SAMPLE_WORDS;
	for (size_t i = 0; counts && i < recorder->event_count + recorder->absent_count; i++)
		counts[i] = recorder->absent[i] ? STEADY_UNKNOWN : *row++;
}
