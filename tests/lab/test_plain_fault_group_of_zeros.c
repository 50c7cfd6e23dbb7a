/* A group opens with no error, and all of its events read 0. A rival leaves 2 of the 6 counters. */
#include <sys/ioctl.h>

#include "hardware/naive.h"

#define TURNS 1000000
#define FOUR_EVENTS "instructions,instructions:uk,instructions:uh,instructions:ukh"

static void test_naive_group_reads_zeros(void **state)
{
	struct perf_event_attr leader = NAIVE_INSTRUCTIONS;
	int fds[4];

	leader.disabled = 1;
	fds[0] = naive_open(leader, 0, -1, -1);
	for (int i = 1; i < 4; i++)
		fds[i] = naive_open(NAIVE_INSTRUCTIONS, 0, -1, fds[0]);
	assert_int_equal(ioctl(fds[0], PERF_EVENT_IOC_ENABLE, 0), 0);
	work_spin(TURNS);
	for (int i = 0; i < 4; i++)
		assert_int_equal(naive_read(fds[i]).value, 0);
	close_all(fds, 4);
}

static void test_plan_finds_the_rival(void **state)
{
	struct steady_plan *plan = steady_plan(FOUR_EVENTS, PMU_OPTIONS(), false, NULL);

	assert_int_equal(plan->pass_count, 2);
	assert_true(plan_has_limit(plan, "counters-busy"));
	steady_plan_free(plan);
}

static void test_passes_count_each_event_in_full(void **state)
{
	struct steady_set *set = must_open(FOUR_EVENTS, PMU_OPTIONS(.rerun = true));
	struct steady_runs runs;

	assert_int_equal(steady_measure(set, spin_for, &(uint64_t){ TURNS }), 0);
	for (int i = 0; i < 4; i++)
		assert_about(must_count(set, i), 2 * TURNS);
	steady_runs(set, &runs);
	assert_non_null(runs.shared_event);
	assert_true(runs.shared.maximum - runs.shared.minimum < runs.shared.median / 50);
	steady_close(set);
}

static void test_one_run_of_the_group_gives_marked_estimates(void **state)
{
	struct steady_set *set = must_open("{" FOUR_EVENTS "}", PMU_OPTIONS());

	steady_measure(set, spin_for, &(uint64_t){ 20 * TURNS });
	for (int i = 0; i < 4; i++)
		assert_in_range(must_read(set, i, STEADY_ESTIMATED).value, 39 * TURNS, 41 * TURNS);
	steady_close(set);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_naive_group_reads_zeros),
		cmocka_unit_test(test_plan_finds_the_rival),
		cmocka_unit_test(test_passes_count_each_event_in_full),
		cmocka_unit_test(test_one_run_of_the_group_gives_marked_estimates),
	};
	int rival[4];

	rival_pins(rival, LENGTH(rival));
	return cmocka_run_group_tests(tests, NULL, NULL);
}
