/* Sets that count the calling thread, on the real kernel's software events. */
#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "hardware/work.h"
#include "unit/accounts.h"

#define SETS 8

static void test_each_start_is_a_fresh_interval(void **state)
{
	struct steady_set *set = must_open("page-faults", NULL);
	uint64_t count;

	assert_string_equal(must_read(set, 0, STEADY_MISSING).cause, "not-started");
	for (size_t pages = 1000; pages >= 250; pages /= 2) {
		steady_start(set);
		fault(300);
		assert_int_equal(steady_start(set), 0);
		fault(pages);
		assert_int_equal(steady_stop(set), 0);
		fault(300);
		assert_int_equal(steady_count(set, " Page-Faults", &count), 0);
		assert_faults(count, pages);
	}
	assert_int_equal(must_read(set, 0, STEADY_COUNTED).source, STEADY_SOURCE_KERNEL);
	steady_close(set);
}

static void test_faults_inside_system_calls_count(void **state)
{
	struct steady_set *set = must_open("page-faults", NULL);
	int zero = open("/dev/zero", O_RDONLY);
	char *memory = fresh_pages(500);

	steady_start(set);
	assert_int_equal(read(zero, memory, 500L * getpagesize()), 500L * getpagesize());
	steady_stop(set);
	assert_faults(must_count(set, 0), 500);
	close(zero);
	steady_close(set);
}

static void test_sleep_is_wall_time_and_a_switch(void **state)
{
	struct steady_set *set = must_open("task-clock,wall-time,cs", NULL);

	steady_start(set);
	burn(5 * MILLISECOND);
	for (int i = 0; i < 10; i++)
		usleep(2000);
	steady_stop(set);
	assert_in_range(must_count(set, 0), 4 * MILLISECOND, must_count(set, 1) - 15 * MILLISECOND);
	assert_in_range(must_count(set, 2), 5, 1000);
	assert_string_equal(must_read(set, 0, STEADY_COUNTED).unit, "ns");
	steady_close(set);
}

static bool two_cpus(cpu_set_t *allowed, int cpus[2])
{
	int found = 0;

	sched_getaffinity(0, sizeof(*allowed), allowed);
	for (int cpu = 0; found < 2 && cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, allowed))
			cpus[found++] = cpu;
	return found == 2;
}

static void test_migrations_count(void **state)
{
	struct steady_set *set;
	cpu_set_t allowed;
	int cpus[2] = { 0 };

	if (!two_cpus(&allowed, cpus) || access("/proc/self/sched", R_OK))
		skip();
	set = must_open("migrations", NULL);
	work_pin(cpus[0]);
	steady_start(set);
	for (int i = 1; i <= 6; i++)
		work_pin(cpus[i % 2]);
	steady_stop(set);
	sched_setaffinity(0, sizeof(allowed), &allowed);
	assert_int_equal(must_count(set, 0), 6);
	steady_close(set);
}

static void test_pin_holds_while_started_and_other_cpus_are_a_true_zero(void **state)
{
	char here[16], there[16];
	struct steady_set *set;
	cpu_set_t allowed, after;
	int cpus[2] = { 0 };

	if (!two_cpus(&allowed, cpus) || !perf_is_allowed())
		skip();
	sprintf(here, "%d", cpus[1]);
	sprintf(there, "%d", cpus[0]);
	set = must_open("task-clock", OPTIONS(.pin = here, .cpus = there));
	assert_non_null(strstr(steady_scope_text(set), "the calling thread, while on CPU"));
	steady_start(set);
	burn(MILLISECOND);
	assert_int_equal(sched_getcpu(), cpus[1]);
	steady_stop(set);
	assert_int_equal(must_count(set, 0), 0);
	sched_getaffinity(0, sizeof(after), &after);
	assert_true(CPU_EQUAL(&allowed, &after));
	steady_close(set);
}

static void test_pauses_nesting_and_reads_while_running(void **state)
{
	struct steady_set *outer = must_open("faults", NULL), *inner = must_open("faults", NULL);

	steady_start(outer);
	fault(400);
	assert_faults(must_count(outer, 0), 400);
	steady_start(inner);
	assert_int_equal(steady_pause(outer), 0);
	fault(2000);
	assert_int_equal(steady_resume(outer), 0);
	fault(400);
	steady_stop(outer);
	fault(1000);
	steady_stop(inner);
	assert_faults(must_count(outer, 0), 800);
	assert_faults(must_count(inner, 0), 3400);
	steady_close(outer);
	steady_close(inner);
}

static void test_an_empty_region_takes_no_fault(void **state)
{
	struct steady_set *set = must_open("page-faults,task-clock,wall-time", NULL);
	uint64_t faults = 0;

	steady_start(set);
	steady_stop(set);
	for (int i = 0; i < 100; i++) {
		steady_start(set);
		steady_stop(set);
		faults += must_count(set, 0) > 0;
	}
	steady_close(set);
#ifdef __SANITIZE_ADDRESS__
	skip(); /* it may move each frame to fresh memory */
#endif
	assert_in_range(faults, 0, 1);
}

static void *stop_elsewhere(void *set)
{
	struct steady_reading reading;
	bool refused = steady_stop(set) == -EPERM && steady_start(set) == -EPERM &&
		       steady_read_at(set, 0, &reading) == -EPERM;

	return refused ? set : NULL;
}

static void test_misuse_is_an_error_and_errno_is_kept(void **state)
{
	struct steady_set *set;
	struct steady_error error;
	pthread_t thread;
	uint64_t count;
	void *result;

	errno = EDOM;
	set = must_open("page-faults,cs:u", NULL);
	assert_int_equal(steady_stop(set), -EINVAL);
	assert_int_equal(steady_pause(set), -EINVAL);
	assert_int_equal(steady_wait(set, NULL), -EINVAL);
	steady_start(set);
	assert_int_equal(steady_resume(set), -EINVAL);
	assert_int_equal(steady_count(set, "task-clock", &count), -ENOENT);
	assert_int_equal(steady_count(set, "cs:u", &count), -ENODATA);
	assert_int_equal(steady_start(NULL), -EINVAL);
	assert_int_equal(errno, EDOM);
	pthread_create(&thread, NULL, stop_elsewhere, set);
	pthread_join(thread, &result);
	assert_non_null(result);
	assert_int_equal(steady_stop(set), 0);
	steady_explain(-EPERM, &error);
	assert_string_equal(error.cause, "wrong-thread");
	steady_close(set);
}

static void *count_own_faults(void *set)
{
	steady_start(set);
	fault(500);
	steady_stop(set);
	return NULL;
}

static void test_sets_follow_the_thread_that_starts_them(void **state)
{
	struct steady_set *sets[SETS];
	pthread_t threads[SETS];

	for (size_t i = 0; i < SETS; i++)
		sets[i] = must_open("page-faults", NULL);
	/* The second round's threads reuse the first's pthread_t. */
	for (int round = 0; round < 2; round++) {
		for (size_t i = 0; i < SETS; i++)
			pthread_create(&threads[i], NULL, count_own_faults, sets[i]);
		for (size_t i = 0; i < SETS; i++) {
			pthread_join(threads[i], NULL);
			assert_faults(must_count(sets[i], 0), 500);
		}
	}
	for (size_t i = 0; i < SETS; i++)
		steady_close(sets[i]);
}

static void *fault_on_thread(void *unused)
{
	fault(2000);
	return NULL;
}

/* A thread that has been joined may still be ending, and getrusage() would take it in. */
static void wait_until_alone(void)
{
	struct stat tasks;

	while (stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink > 3)
		usleep(1000);
}

static void test_started_threads_count_by_option(void **state)
{
	struct steady_set *alone = must_open("page-faults", NULL);
	struct steady_set *all = must_open("page-faults", OPTIONS(.threads = true));
	pthread_t thread;

	wait_until_alone();
	steady_start(all);
	steady_start(alone);
	pthread_create(&thread, NULL, fault_on_thread, NULL);
	pthread_join(thread, NULL);
	steady_stop(alone);
	steady_stop(all);
	assert_in_range(must_count(alone, 0), 0, 200);
	assert_faults(must_count(all, 0), 2000);
	steady_close(alone);
	steady_close(all);
}

static bool use_after_fork(struct steady_set *set)
{
	struct steady_reading reading;
	uint64_t count;

	if (steady_stop(set) != -ECHILD || steady_read_at(set, 0, &reading) ||
	    reading.status != STEADY_MISSING || strcmp(reading.cause, "forked") != 0)
		return false;
	count_own_faults(set);
	if (steady_count(set, "page-faults", &count))
		return false;
	steady_close(set);
	return count >= 500 && count < 700;
}

static void test_a_fork_reopens_and_leaves_the_parent_alone(void **state)
{
	struct steady_set *set = must_open("page-faults", NULL);
	pid_t child;

	steady_start(set);
	child = fork();
	if (!child)
		_exit(!use_after_fork(set));
	assert_int_equal(exit_status_of(child), 0);
	fault(2000);
	steady_stop(set);
	assert_faults(must_count(set, 0), 2000);
	steady_close(set);
}

static void test_counters_disabled_by_prctl_are_not_counted(void **state)
{
	struct steady_reading reading;
	struct steady_set *set;

	if (!kernel_mode_is_allowed())
		skip();
	set = must_open("page-faults", NULL);
	for (int enable_again = 0; enable_again < 2; enable_again++) {
		steady_start(set);
		prctl(PR_TASK_PERF_EVENTS_DISABLE);
		burn(enable_again ? 30 * MILLISECOND : 0);
		fault(5);
		if (enable_again)
			prctl(PR_TASK_PERF_EVENTS_ENABLE);
		steady_stop(set);
		steady_read_at(set, 0, &reading);
		assert_in_range(reading.status, STEADY_PARTIAL, STEADY_MISSING);
		assert_string_equal(reading.cause, "disabled");
	}
	/* A start that finds the counters off sets them going again. */
	steady_start(set);
	prctl(PR_TASK_PERF_EVENTS_DISABLE);
	count_own_faults(set);
	assert_faults(must_count(set, 0), 500);
	steady_close(set);
}

static void test_every_event_of_a_group_comes_back_after_prctl(void **state)
{
	struct steady_set *set;

	if (!kernel_mode_is_allowed())
		skip();
	set = must_open("page-faults,minor-faults", NULL);
	steady_start(set);
	prctl(PR_TASK_PERF_EVENTS_DISABLE);
	steady_stop(set);
	count_own_faults(set);
	assert_faults(must_count(set, 0), 500);
	assert_faults(must_count(set, 1), 500);
	steady_close(set);
}

static void test_the_shortest_gap_from_prctl_is_seen(void **state)
{
	if (!kernel_mode_is_allowed())
		skip();
	for (int round = 0; round < 4; round++) {
		bool enable_again = round & 1, whole_process = round & 2;
		struct steady_set *set = must_open(
			"page-faults", OPTIONS(.scope = whole_process ? STEADY_SCOPE_PROCESS
								      : STEADY_SCOPE_THREAD));

		steady_start(set);
		fault(5);
		burn(5 * MILLISECOND);
		prctl(PR_TASK_PERF_EVENTS_DISABLE);
		fault(1);
		if (enable_again)
			prctl(PR_TASK_PERF_EVENTS_ENABLE);
		steady_stop(set);
		assert_string_equal(must_read(set, 0, STEADY_PARTIAL).cause, "disabled");
		count_own_faults(set);
		assert_faults(must_count(set, 0), 500);
		steady_close(set);
	}
}

/* An interrupt or a switch during a read must not leave room for a gap to hide in. */
static void test_an_empty_gap_from_prctl_is_seen_every_time(void **state)
{
	struct steady_set *set;

	if (!kernel_mode_is_allowed())
		skip();
	set = must_open("page-faults", NULL);
	for (int round = 0; round < 20000; round++) {
		struct steady_reading reading;

		steady_start(set);
		if (round % 3)
			prctl(PR_TASK_PERF_EVENTS_DISABLE);
		if (round % 3 == 1)
			prctl(PR_TASK_PERF_EVENTS_ENABLE);
		steady_stop(set);
		steady_read_at(set, 0, &reading);
		assert_int_equal(reading.status == STEADY_COUNTED, round % 3 == 0);
	}
	steady_close(set);
}

static void *stop_set(void *set)
{
	steady_stop(set);
	return NULL;
}

static void test_a_gap_from_prctl_is_seen_by_a_thread_younger_than_the_set(void **state)
{
	if (!kernel_mode_is_allowed())
		skip();
	for (int disable = 0; disable < 2; disable++) {
		struct steady_set *set =
			must_open("page-faults", OPTIONS(.scope = STEADY_SCOPE_PROCESS));
		pthread_t thread;

		steady_start(set);
		fault(5);
		if (disable)
			prctl(PR_TASK_PERF_EVENTS_DISABLE);
		pthread_create(&thread, NULL, stop_set, set);
		pthread_join(thread, NULL);
		must_read(set, 0, disable ? STEADY_PARTIAL : STEADY_COUNTED);
		steady_close(set);
	}
}

static void test_laps_add_up_to_the_total(void **state)
{
	struct steady_set *set = must_open("page-faults,task-clock,wall-time", NULL);
	struct steady_reading totals[3], laps[3];
	uint64_t sums[3] = { 0 };

	steady_start(set);
	for (int lap = 1; lap <= 5; lap++) {
		fault(lap * 200L);
		assert_int_equal(steady_lap(set, totals, laps), 0);
		assert_faults(laps[0].value, lap * 200L);
		for (int i = 0; i < 3; i++) {
			assert_int_equal(laps[i].status, STEADY_COUNTED);
			assert_int_equal(sums[i] += laps[i].value, totals[i].value);
		}
	}
	steady_close(set);
}

static void fault_more_each_time(void *calls)
{
	static const size_t pages[] = { 4000, 250, 1000 };

	fault(pages[(*(int *)calls)++ % 3]);
}

static void test_repeats_give_the_median_and_spread(void **state)
{
	struct steady_set *set = must_open("page-faults", OPTIONS(.repeats = 3));
	struct steady_spread spread;
	int calls = 0;

	for (int round = 1; round <= 2; round++) {
		assert_int_equal(steady_measure(set, fault_more_each_time, &calls), 0);
		assert_int_equal(calls, 3 * round);
		steady_spread(set, 0, &spread);
		assert_int_equal(spread.runs, 3);
		assert_faults(spread.minimum, 250);
		assert_faults(spread.maximum, 4000);
		assert_faults(must_count(set, 0), 1000);
	}
	steady_close(set);
}

static void test_descriptors_are_released_and_their_limit_is_named(void **state)
{
	int before = open_descriptors();
	struct steady_reading reading;
	struct rlimit limit, none;
	struct steady_set *set;

	steady_close(must_open(NULL, NULL));
	assert_null(steady_open("page-faults,nonsense", NULL, NULL));
	assert_int_equal(open_descriptors(), before);
	if (!perf_is_allowed())
		return;
	getrlimit(RLIMIT_NOFILE, &limit);
	none = (struct rlimit){ dup(0), limit.rlim_max };
	close((int)none.rlim_cur++);
	setrlimit(RLIMIT_NOFILE, &none);
	set = must_open("minor-faults:u,major-faults:u,page-faults:u", NULL);
	steady_forecast(set, 0, &reading);
	setrlimit(RLIMIT_NOFILE, &limit);
	assert_string_equal(reading.cause, "fd-limit");
	assert_non_null(strstr(reading.detail, "need 4 "));
	assert_int_equal(open_descriptors(), before);
	steady_start(set);
	steady_stop(set);
	must_count(set, 0);
	steady_close(set);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_each_start_is_a_fresh_interval),
		cmocka_unit_test(test_faults_inside_system_calls_count),
		cmocka_unit_test(test_sleep_is_wall_time_and_a_switch),
		cmocka_unit_test(test_migrations_count),
		cmocka_unit_test(test_pin_holds_while_started_and_other_cpus_are_a_true_zero),
		cmocka_unit_test(test_pauses_nesting_and_reads_while_running),
		cmocka_unit_test(test_an_empty_region_takes_no_fault),
		cmocka_unit_test(test_misuse_is_an_error_and_errno_is_kept),
		cmocka_unit_test(test_sets_follow_the_thread_that_starts_them),
		cmocka_unit_test(test_started_threads_count_by_option),
		cmocka_unit_test(test_a_fork_reopens_and_leaves_the_parent_alone),
		cmocka_unit_test(test_counters_disabled_by_prctl_are_not_counted),
		cmocka_unit_test(test_every_event_of_a_group_comes_back_after_prctl),
		cmocka_unit_test(test_the_shortest_gap_from_prctl_is_seen),
		cmocka_unit_test(test_an_empty_gap_from_prctl_is_seen_every_time),
		cmocka_unit_test(test_a_gap_from_prctl_is_seen_by_a_thread_younger_than_the_set),
		cmocka_unit_test(test_laps_add_up_to_the_total),
		cmocka_unit_test(test_repeats_give_the_median_and_spread),
		cmocka_unit_test(test_descriptors_are_released_and_their_limit_is_named),
	};

	return run_with_each_account(tests, LENGTH(tests));
}
