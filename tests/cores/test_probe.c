/* The probe, with each of the ways in which it can notice a switch. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <steadycount/probe.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "programs/scenarios/filter.h"

#define SLEEP_NS 2000000

static cpu_set_t allowed;

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static void pin(int cpu)
{
	cpu_set_t only;

	CPU_ZERO(&only);
	CPU_SET(cpu, &only);
	assert_int_equal(sched_setaffinity(0, sizeof(only), &only), 0);
}

static struct steady_probe *open_probe(size_t capacity, unsigned flags)
{
	const struct steady_probe_options options = {
		.size = sizeof(options), .capacity = capacity, .events = "", .flags = flags
	};
	struct steady_probe *probe = steady_probe_open(&options, NULL);

	assert_non_null(probe);
	return probe;
}

static void record_pairs(struct steady_probe *probe, int count)
{
	for (int i = 0; i < count; i++) {
		steady_probe_begin(probe);
		steady_probe_end(probe);
	}
}

/* Close @probe, and store its first @count calls. */
static void take_calls(struct steady_probe *probe, struct steady_sample *calls, size_t count)
{
	struct steady_cores *cores = steady_probe_result(&probe, 1, NULL);
	const struct steady_sample *sample;
	size_t taken = 0;

	assert_non_null(cores);
	for (size_t i = 0; taken < count && (sample = steady_cores_sample(cores, i)); i++)
		if (sample->phase != STEADY_PHASE_EMPTY)
			calls[taken++] = *sample;
	assert_int_equal(taken, count);
	steady_cores_free(cores);
	steady_probe_close(probe);
}

static long faults_so_far(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_minflt + usage.ru_majflt;
}

static void assert_child_succeeds(pid_t child)
{
	int status;

	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
}

static void test_time_agrees_with_the_system_clock(void **state)
{
	struct steady_probe *probe = open_probe(1, 0);
	struct steady_sample call = { 0 };
	uint64_t before = now_ns();

	steady_probe_begin(probe);

	uint64_t inner_start = now_ns();

	usleep(SLEEP_NS / 1000);

	uint64_t inner_end = now_ns();

	steady_probe_end(probe);

	uint64_t after = now_ns(), slack = (after - before) / 1000;

	take_calls(probe, &call, 1);
	assert_in_range(call.ns, inner_end - inner_start - slack, after - before + slack);
	assert_in_range(call.start_ns, before - slack, inner_start + slack);
	assert_int_equal(call.cpu, sched_getcpu());
	assert_int_equal(call.phase, STEADY_PHASE_FIRST);
	assert_true(call.page_faults == STEADY_UNKNOWN);
}

static void test_sleep_is_seen_by_every_probe_around_it_and_no_other(void **state)
{
	struct steady_probe *outer = open_probe(1, 0), *inner = open_probe(21, 0);
	struct steady_sample whole = { 0 }, calls[21] = { 0 };
	int switched = 0;

	steady_probe_begin(outer);
	steady_probe_begin(inner);
	usleep(SLEEP_NS / 1000);
	steady_probe_end(inner);
	for (int i = 0; i < 20; i++) {
		usleep(50);
		record_pairs(inner, 1);
	}
	steady_probe_end(outer);
	take_calls(outer, &whole, 1);
	take_calls(inner, calls, 21);
	assert_true(calls[0].switches >= 1 && whole.switches > calls[0].switches);
	assert_in_range(calls[0].blocked_ns, SLEEP_NS / 4, calls[0].ns);
	for (int i = 1; i < 21; i++) {
		assert_int_equal(calls[i].blocked_ns, 0);
		switched += calls[i].switches > 0;
	}
	assert_in_range(switched, 0, 15);
}

static void test_move_is_seen_and_each_core_has_a_cost(void **state)
{
	int from = sched_getcpu(), to = 0;

	while (to < CPU_SETSIZE && (to == from || !CPU_ISSET(to, &allowed)))
		to++;
	if (to == CPU_SETSIZE)
		skip();

	struct steady_probe *probe = open_probe(2, 0);
	struct steady_sample calls[2] = { 0 };

	steady_probe_begin(probe);
	pin(to);
	steady_probe_end(probe);
	record_pairs(probe, 1);

	struct steady_cores *cores = steady_probe_result(&probe, 1, NULL);

	assert_int_equal(cores->core_count, 2);
	for (size_t i = 0; i < 2; i++)
		assert_in_range(steady_cores_core(cores, i)->pair_ns, 1, 1000000);
	steady_cores_free(cores);
	assert_int_equal(sched_getcpu(), to);
	take_calls(probe, calls, 2);
	assert_true(calls[0].cpu == (uint64_t)from && calls[0].moved == 1);
	assert_true(calls[1].cpu == (uint64_t)to && calls[1].moved == 0);
}

static void test_overflow_is_counted_and_loses_no_earlier_sample(void **state)
{
	struct steady_probe *probe = open_probe(10, 0);

	steady_probe_end(probe);
	record_pairs(probe, 25);
	assert_int_equal(steady_probe_count(probe), 10);
	assert_int_equal(steady_probe_overflow(probe), 15);

	struct steady_cores *cores = steady_probe_result(&probe, 1, NULL);
	const struct steady_core *core = steady_cores_core(cores, 0);

	assert_int_equal(core->overflow, 15);
	assert_int_equal(steady_core_calls(core, STEADY_PHASE_WARM)->count, 9);
	steady_cores_free(cores);
	steady_probe_close(probe);
}

static void test_faults_are_counted_exactly(void **state)
{
	size_t page = getpagesize();
	char *memory = mmap(NULL, 7 * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct steady_probe *probe = open_probe(2, STEADY_PROBE_FAULTS);
	struct steady_sample calls[2] = { 0 };

	madvise(memory, 7 * page, MADV_NOHUGEPAGE);
	for (int call = 0; call < 2; call++) {
		steady_probe_begin(probe);
		for (size_t i = 0; i < 7; i++)
			memory[i * page] = 1;
		steady_probe_end(probe);
	}
	assert_true(steady_probe_makes_syscalls(probe));
	take_calls(probe, calls, 2);
#ifndef __SANITIZE_ADDRESS__ /* whose shadow memory faults too */
	assert_int_equal(calls[0].page_faults, 7);
#endif
	assert_int_equal(calls[1].page_faults, 0);
	munmap(memory, 7 * page);
}

static void test_pairs_neither_allocate_nor_fault_even_after_a_fork(void **state)
{
#ifdef __SANITIZE_ADDRESS__
	skip();
#endif
	struct steady_probe *probe = open_probe(50000, 0);
	pid_t child = fork();

	if (child == 0) {
		record_pairs(probe, 3);
		_exit(steady_probe_count(probe) != 0 || steady_probe_overflow(probe) != 3);
	}
	assert_child_succeeds(child);
	record_pairs(probe, 1); /* The fork took away the right to write to this stack. */

	size_t allocated = mallinfo2().uordblks;
	long faults = faults_so_far();

	record_pairs(probe, 49999);
	assert_in_range(faults_so_far() - faults, 0, 1);
	assert_int_equal(mallinfo2().uordblks, allocated);
	steady_probe_close(probe);
}

/* Without perf events a switch does lead to system calls, so one clean run of several will do. */
static void test_pairs_make_no_system_call_when_they_say_so(void **state)
{
	struct steady_probe *probe = open_probe(1, 0);
	bool makes_syscalls = steady_probe_makes_syscalls(probe);
	int status = 1;

	steady_probe_close(probe);
	if (makes_syscalls)
		skip();
	for (int tries = 0; tries < 20 && status != 0; tries++) {
		pid_t child = fork();

		if (child == 0) {
			setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
			probe = open_probe(100, 0);
			if (filter_one_call(SYS_exit_group, SECCOMP_RET_ALLOW,
					    SECCOMP_RET_KILL_PROCESS))
				record_pairs(probe, 100);
			syscall(SYS_exit_group, steady_probe_count(probe) != 100);
		}
		waitpid(child, &status, 0);
	}
	assert_int_equal(status, 0);
}

/* The quickest way off the CPU and back: a yield to a thread that yields at once. */
static void *yield_until(void *done)
{
	while (!__atomic_load_n((bool *)done, __ATOMIC_RELAXED))
		sched_yield();
	return NULL;
}

static long switches_so_far(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw + usage.ru_nivcsw;
}

static void test_the_quickest_switches_are_seen(void **state)
{
	enum {
		CALLS = 100
	};
	struct steady_probe *probe = open_probe(CALLS, 0);
	struct steady_sample calls[CALLS] = { 0 };
	long first, all, seen = 0;
	bool done = false;
	pthread_t rival;

	assert_int_equal(pthread_create(&rival, NULL, yield_until, &done), 0);
	first = switches_so_far();
	for (int i = 0; i < CALLS; i++) {
		steady_probe_begin(probe);
		sched_yield();
		steady_probe_end(probe);
	}
	all = switches_so_far() - first;
	__atomic_store_n(&done, true, __ATOMIC_RELAXED);
	pthread_join(rival, NULL);
	take_calls(probe, calls, CALLS);
	for (int i = 0; i < CALLS; i++)
		seen += calls[i].switches > 0;
	/* A few may be preemptions between the calls, or second ones within a call. */
	assert_in_range(seen, all > 10 ? all - 10 : 0, all);
}

static void *record_one_pair(void *probe)
{
	record_pairs(probe, 1);
	return NULL;
}

static void test_another_thread_gets_times_and_no_false_figure(void **state)
{
	struct steady_probe *probe = open_probe(1, STEADY_PROBE_FAULTS);
	struct steady_sample call = { 0 };
	pthread_t thread;

	assert_int_equal(pthread_create(&thread, NULL, record_one_pair, probe), 0);
	pthread_join(thread, NULL);
	take_calls(probe, &call, 1);
	assert_true(call.ns < 10000000000 && call.switches == STEADY_UNKNOWN);
	assert_true(call.page_faults == STEADY_UNKNOWN);
}

static void test_saved_samples_of_two_probes_load_whole(void **state)
{
	struct steady_probe_options options = { .size = sizeof(options), .name = "a, \"b\"" };
	struct steady_probe *probes[] = { steady_probe_open(&options, NULL), open_probe(5, 0) };
	char path[] = "/tmp/steadycount-samples-XXXXXX";

	close(mkstemp(path));
	record_pairs(probes[0], 4);
	record_pairs(probes[1], 5);
	assert_int_equal(steady_probe_save(probes, 2, path, NULL), 0);

	struct steady_cores *cores = steady_cores_load(path, NULL);
	const struct steady_core *core = steady_cores_core(cores, 0);

	unlink(path);
	assert_string_equal(cores->name, options.name);
	assert_string_equal(steady_cores_event(cores, 2)->name, "ref-cycles");
	assert_int_equal(steady_core_calls(core, STEADY_PHASE_FIRST)->count, 2);
	assert_int_equal(steady_core_calls(core, STEADY_PHASE_WARM)->count, 7);
	assert_int_not_equal(steady_core_calls(core, STEADY_PHASE_WARM)->instructions_source,
			     STEADY_SOURCE_TRANSLATOR);
	assert_int_equal(steady_probe_save(probes, 2, "/proc/absent/file", NULL), -ENOENT);
	steady_cores_free(cores);
	steady_probe_close(probes[0]);
	steady_probe_close(probes[1]);
}

static void assert_refused(struct steady_probe_options options, const char *cause)
{
	struct steady_error error;

	assert_null(steady_probe_open(&options, &error));
	assert_string_equal(error.cause, cause);
}

static void test_bad_options_are_refused(void **state)
{
	const size_t size = sizeof(struct steady_probe_options);

	assert_refused((struct steady_probe_options){ 0 }, "bad-options");
	assert_refused((struct steady_probe_options){ .size = size, .flags = 64 }, "bad-options");
	assert_refused((struct steady_probe_options){ .size = size, .capacity = SIZE_MAX },
		       "too-many-samples");
	assert_refused((struct steady_probe_options){ .size = size, .events = "no-such-event" },
		       "unknown-event");
	assert_null(steady_probe_result(NULL, 0, NULL));
}

static int forbid_perf_events(void **state)
{
	return !filter_one_call(SYS_perf_event_open, SECCOMP_RET_ERRNO | EPERM, SECCOMP_RET_ALLOW);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_time_agrees_with_the_system_clock),
		cmocka_unit_test(test_sleep_is_seen_by_every_probe_around_it_and_no_other),
		cmocka_unit_test(test_the_quickest_switches_are_seen),
		cmocka_unit_test(test_move_is_seen_and_each_core_has_a_cost),
		cmocka_unit_test(test_overflow_is_counted_and_loses_no_earlier_sample),
		cmocka_unit_test(test_faults_are_counted_exactly),
		cmocka_unit_test(test_pairs_neither_allocate_nor_fault_even_after_a_fork),
		cmocka_unit_test(test_pairs_make_no_system_call_when_they_say_so),
		cmocka_unit_test(test_another_thread_gets_times_and_no_false_figure),
		cmocka_unit_test(test_saved_samples_of_two_probes_load_whole),
		cmocka_unit_test(test_bad_options_are_refused),
	};

	sched_getaffinity(0, sizeof(allowed), &allowed);
	pin(sched_getcpu());
	return cmocka_run_group_tests_name("as it is", tests, NULL, NULL) +
	       cmocka_run_group_tests_name("without perf events", tests, forbid_perf_events, NULL);
}
