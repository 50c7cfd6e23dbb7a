/* The cost of a read from user space, in instructions, which the lab counts exactly. */
#include <stdio.h>
#include <sys/prctl.h>

#include "hardware/testing.h"
#include "hardware/work.h"

#define READS 1000
#define MOST_INSTRUCTIONS (__GNUC__ > 12 ? 210 : 200) /* later compilers spend a few more */

static void allow_user_reads(bool allowed)
{
	FILE *file = fopen("/proc/sys/kernel/perf_user_access", "w");

	assert_non_null(file);
	fprintf(file, "%d\n", allowed);
	assert_int_equal(fclose(file), 0);
}

static void test_a_read_of_two_events_with_their_status_is_cheap_and_exact(void **state)
{
	struct steady_reading before[2], after[2];
	struct steady_set *set;
	uint64_t cost;

	allow_user_reads(true);
	/* With kernel mode, so that a system call would show. */
	set = must_open("instructions:uk,cycles:uk", PMU_OPTIONS());
	assert_true(steady_reads_in_user_space(set));
	steady_start(set);
	cost = UINT64_MAX;
	for (int i = 0; i < READS; i++) {
		steady_read_all(set, before);
		steady_read_all(set, after);
		assert_int_equal(after[0].status, STEADY_COUNTED);
		if (after[0].value - before[0].value < cost)
			cost = after[0].value - before[0].value;
	}
	print_message("a read of two events takes %d instructions\n", (int)cost);
	assert_in_range(cost, 1, MOST_INSTRUCTIONS);
	steady_close(set);

	set = must_open("instructions,cycles", PMU_OPTIONS());
	steady_start(set);
	steady_read_all(set, before);
	work_spin(50000000);
	steady_read_all(set, after);
	steady_stop(set);
	assert_in_range(after[0].value - before[0].value, 100000000, 100000000 + MOST_INSTRUCTIONS);
	assert_in_range(must_count(set, 0), after[0].value, after[0].value + 1000);
	steady_start(set);
	steady_stop(set);
	print_message("an empty region counts %d instructions\n", (int)must_count(set, 0));
	assert_in_range(must_count(set, 0), 1, 300);

	/* A set that is open carries on by system call. */
	allow_user_reads(false);
	steady_start(set);
	work_spin(1000000);
	assert_in_range(must_count(set, 0), 2000000, 2001000);
	steady_close(set);
}

static void test_a_read_from_user_space_sees_a_gap_from_prctl(void **state)
{
	struct steady_set *set;

	allow_user_reads(true);
	set = must_open("instructions,cycles", PMU_OPTIONS());
	assert_true(steady_reads_in_user_space(set));
	steady_start(set);
	prctl(PR_TASK_PERF_EVENTS_DISABLE);
	work_spin(100000);
	prctl(PR_TASK_PERF_EVENTS_ENABLE);
	assert_string_equal(must_read(set, 0, STEADY_PARTIAL).cause, "disabled");

	/* The second event comes back with the first. */
	prctl(PR_TASK_PERF_EVENTS_DISABLE);
	steady_stop(set);
	steady_start(set);
	work_spin(1000000);
	assert_in_range(must_count(set, 0), 2000000, 2001000);
	assert_true(must_count(set, 1) >= 1000000);
	steady_close(set);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_read_of_two_events_with_their_status_is_cheap_and_exact),
		cmocka_unit_test(test_a_read_from_user_space_sees_a_gap_from_prctl),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
