#include "tools/cores/switches.h"

#include <sys/resource.h>

#include "base/rseq.h"

/* Room for 682 switches within one call; beyond that they are counted, but not timed. */
#define RING_BYTES 32768
/* Too short to enter the kernel, switch to another task, switch back and return. */
#define NO_SWITCH_NS 200

/* PERF_RECORD_SWITCH, as the attributes below shape it. */
union switch_record {
	struct {
		struct perf_event_header header;
		uint64_t ns;
		uint32_t cpu, reserved;
	};
	uint64_t words[3];
};

static const uint64_t constant_zero;

static bool open_ring(struct switches *switches)
{
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_CPU,
		.sample_id_all = 1,
		.context_switch = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};

	if (!ring_open(&switches->ring, &attr, 0, -1, RING_BYTES))
		return false;
	switches->word = (const volatile uint64_t *)&switches->ring.page->data_head;
	return true;
}

static union switch_record ring_record(const struct switches *switches, uint64_t position)
{
	union switch_record record;

	for (size_t i = 0; i < 3; i++)
		record.words[i] = ring_word(&switches->ring, position + 8 * i);
	return record;
}

/* Records come in pairs: out, then in. */
static void read_ring(const struct switches *switches, uint64_t from, struct steady_sample *sample)
{
	const size_t size = sizeof(union switch_record);
	uint64_t to = switches->word_seen;

	sample->switches = (to - from) / (2 * size);
	for (uint64_t at = from; to - from <= switches->ring.size && at < to; at += 2 * size) {
		union switch_record out = ring_record(switches, at);
		union switch_record in = ring_record(switches, at + size);

		if (out.header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)
			sample->preempted_ns += in.ns - out.ns;
		else
			sample->blocked_ns += in.ns - out.ns;
		sample->moved |= in.cpu != sample->cpu;
	}
	if (*switches->word - from > switches->ring.size)
		sample->blocked_ns = sample->preempted_ns = STEADY_UNKNOWN;
}

/* Take a timestamp with no switch between it and the head, so that the two agree. */
static uint64_t mark_ring(struct switches *switches, const struct tick_clock *clock)
{
	uint64_t now;

	do {
		switches->word_seen = *switches->word;
		now = ticks_now(clock);
	} while (switches_pending(switches));
	return now;
}

#ifdef GLIBC_RSEQ_SIGNATURE

/* Probes on one thread share its descriptor, so each must know when another has set it again. */
static __thread uint64_t armings;

/* An empty critical section. The kernel checks the signature that precedes its abort address. */
static const uint32_t signature[2] = { GLIBC_RSEQ_SIGNATURE };
static const struct {
	uint32_t version, flags;
	uint64_t start, length, abort;
} __attribute__((aligned(32))) no_section = {
	.start = (uintptr_t)signature,
	.abort = (uintptr_t)&signature[1],
};

static void arm_rseq(struct switches *switches)
{
	if (!*switches->word)
		armings++;
	*(volatile uint64_t *)switches->word = switches->word_seen = (uintptr_t)&no_section;
	switches->arming_seen = armings;
}

/* Kernels differ on whether a sleep clears the descriptor, so try one. */
static bool open_rseq(struct switches *switches)
{
	struct rseq *area = glibc_rseq_area();

	if (!area || (int32_t)area->cpu_id < 0)
		return false;
	switches->word = (const volatile uint64_t *)&area->rseq_cs;
	switches->arming = &armings;
	for (int i = 0; i < 2; i++) {
		arm_rseq(switches);
		nanosleep(&(struct timespec){ .tv_nsec = 20000 }, NULL);
		if (!switches_pending(switches))
			return false;
	}
	return true;
}

#else

static void arm_rseq(struct switches *switches)
{
}

static bool open_rseq(struct switches *switches)
{
	return false;
}

#endif

void switches_open(struct switches *switches, const struct tick_clock *clock)
{
	*switches = (struct switches){ .arming = &constant_zero, .longest_gap = UINT64_MAX };
	if (!open_ring(switches))
		switches->uses_rseq = open_rseq(switches);
	if (switches_need_syscalls(switches)) {
		switches->word = &constant_zero;
		switches->word_seen = 0;
		switches->arming = &constant_zero;
		switches->arming_seen = 0;
		switches->longest_gap = (uint64_t)(NO_SWITCH_NS / clock->ns_per_tick);
	}
	switches_restart(switches, clock);
}

void switches_close(struct switches *switches)
{
	ring_close(&switches->ring);
}

void thread_usage_read(struct thread_usage *usage, const struct tick_clock *clock)
{
	struct rusage counts = { 0 };

	usage->cpu_ns = host_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	getrusage(RUSAGE_THREAD, &counts);
	usage->sleeps = counts.ru_nvcsw;
	usage->preemptions = counts.ru_nivcsw;
	usage->ticks = ticks_now(clock);
}

uint64_t switches_restart(struct switches *switches, const struct tick_clock *clock)
{
	if (switches->ring.page)
		return mark_ring(switches, clock);
	if (switches->uses_rseq)
		arm_rseq(switches);
	thread_usage_read(&switches->usage, clock);
	switches->checked_at = switches->usage.ticks;
	return switches->usage.ticks;
}

uint64_t switches_collect(struct switches *switches, const struct tick_clock *clock, uint64_t start,
			  uint64_t end, struct steady_sample *sample)
{
	if (switches->ring.page) {
		uint64_t from = switches->word_seen;

		end = mark_ring(switches, clock);
		read_ring(switches, from, sample);
		return end;
	}

	struct thread_usage before = switches->usage;
	const struct thread_usage *now = &switches->usage;

	switches_restart(switches, clock);
	sample->switches = now->sleeps - before.sleeps + now->preemptions - before.preemptions;

	uint64_t elapsed = ticks_to_ns(clock, end - before.ticks),
		 used = now->cpu_ns - before.cpu_ns;
	uint64_t off = sample->switches && elapsed > used ? elapsed - used : 0;
	uint64_t whole = ticks_to_ns(clock, end - start);

	*(now->sleeps > before.sleeps ? &sample->blocked_ns : &sample->preempted_ns) =
		off < whole ? off : whole;
	return end;
}
