/* Counts that are wrong although the kernel's two times agree. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "hardware/naive.h"

#define TURNS 2000000

static void assert_not_counted(struct steady_set *set, const char *cause)
{
	struct steady_reading reading;

	steady_read_at(set, 0, &reading);
	assert_true(reading.status == STEADY_PARTIAL || reading.status == STEADY_MISSING);
	assert_string_equal(reading.cause, cause);
}

static void assert_recovers(struct steady_set *set)
{
	steady_measure(set, spin_for, &(uint64_t){ TURNS });
	assert_about(must_count(set, 0), 2 * TURNS);
	steady_close(set);
}

static void test_pinned_event_that_lost_its_counter(void **state)
{
	struct steady_set *set = must_open("instructions:D", PMU_OPTIONS());
	int rival[6];

	steady_start(set);
	work_spin(TURNS);
	rival_pins(rival, LENGTH(rival));
	work_spin(TURNS);
	close_all(rival, LENGTH(rival));
	steady_stop(set);
	assert_not_counted(set, "counters-busy");
	assert_recovers(set);
}

static void test_counters_disabled_by_prctl(void **state)
{
	struct steady_set *set = must_open("instructions", PMU_OPTIONS());

	steady_start(set);
	work_spin(TURNS);
	prctl(PR_TASK_PERF_EVENTS_DISABLE);
	work_spin(TURNS);
	steady_stop(set);
	assert_not_counted(set, "disabled");
	assert_recovers(set);
}

static void test_counters_disabled_for_a_while(void **state)
{
	struct steady_set *set = must_open("instructions", PMU_OPTIONS());

	steady_start(set);
	prctl(PR_TASK_PERF_EVENTS_DISABLE);
	work_spin(TURNS);
	prctl(PR_TASK_PERF_EVENTS_ENABLE);
	work_spin(TURNS);
	steady_stop(set);
	assert_not_counted(set, "disabled");
	assert_recovers(set);
}

static void test_sleep_is_no_gap(void **state)
{
	struct steady_set *set = must_open("instructions", PMU_OPTIONS());

	steady_start(set);
	for (int i = 0; i < 20; i++) {
		work_spin(TURNS / 20);
		usleep(1000);
	}
	steady_stop(set);
	assert_about(must_count(set, 0), 2 * TURNS);
	steady_close(set);
}

static void test_raw_code_that_the_pmu_lacks(void **state)
{
	int fd = naive_open(naive_attr(PERF_TYPE_RAW, 0x21), 0, -1, -1); /* branches retired */
	struct steady_set *set = must_open("r21", NULL);
	struct naive_count naive;

	steady_measure(set, spin_for, &(uint64_t){ TURNS });
	naive = naive_read(fd);
	assert_true(naive.value == 0 && naive.running == naive.enabled);
	assert_not_counted(set, "unsupported-event");
	steady_close(set);
	close(fd);
}

static void test_a_later_start_does_not_count_the_next_owner_of_a_pid(void **state)
{
	pid_t target = fork(), heir;
	struct steady_set *set;
	FILE *last_pid;

	if (!target)
		_exit(0);
	waitid(P_PID, target, &(siginfo_t){ 0 }, WEXITED | WNOWAIT);
	set = must_open("instructions", OPTIONS(.scope = STEADY_SCOPE_PROCESS, .pid = target));
	waitpid(target, NULL, 0);
	last_pid = fopen("/proc/sys/kernel/ns_last_pid", "w");
	assert_non_null(last_pid);
	fprintf(last_pid, "%d", target - 1);
	assert_int_equal(fclose(last_pid), 0);
	heir = fork();
	if (!heir) {
		work_spin(UINT32_MAX);
		_exit(0);
	}
	steady_start(set);
	usleep(5000);
	steady_stop(set);
	kill(heir, SIGKILL);
	waitpid(heir, NULL, 0);
	assert_int_equal(heir, target);
	assert_not_counted(set, "target-ended");
	steady_close(set);
}

static void test_each_shortage_of_descriptors_is_named_and_leaks_none(void **state)
{
	struct rlimit usual, tight;
	int first_free = dup(0);
	bool enough = false;

	close(first_free);
	getrlimit(RLIMIT_NOFILE, &usual);
	for (tight = (struct rlimit){ first_free, usual.rlim_max }; !enough; tight.rlim_cur++) {
		struct steady_reading reading = { .status = STEADY_MISSING };
		struct steady_error error;
		struct steady_set *set;

		assert_true(tight.rlim_cur < 32);
		setrlimit(RLIMIT_NOFILE, &tight);
		set = steady_open("instructions,cycles,instructions:uk", PMU_OPTIONS(), &error);
		if (set) {
			steady_measure(set, spin_for, &(uint64_t){ TURNS });
			steady_read_at(set, 2, &reading);
		}
		setrlimit(RLIMIT_NOFILE, &usual);
		enough = reading.status == STEADY_COUNTED;
		if (!enough)
			assert_string_equal(set ? reading.cause : error.cause, "fd-limit");
		steady_close(set);
		for (int fd = first_free; fd < 32; fd++)
			assert_true(close(fd) < 0 && errno == EBADF);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		/* First, while nothing is known about the machine. */
		cmocka_unit_test(test_each_shortage_of_descriptors_is_named_and_leaks_none),
		cmocka_unit_test(test_pinned_event_that_lost_its_counter),
		cmocka_unit_test(test_counters_disabled_by_prctl),
		cmocka_unit_test(test_counters_disabled_for_a_while),
		cmocka_unit_test(test_sleep_is_no_gap),
		cmocka_unit_test(test_a_later_start_does_not_count_the_next_owner_of_a_pid),
		cmocka_unit_test(test_raw_code_that_the_pmu_lacks),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
