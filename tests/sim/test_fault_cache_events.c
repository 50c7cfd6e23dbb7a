/* On a Kaby Lake, two last-level cache events count, but four in a group all read 0. */
#include "sim/naive.h"

#define FOUR "LLC-loads,LLC-stores,LLC-load-misses,LLC-store-misses"
#define WORK_NS 102400000

static const uint64_t configs[] = { LLC(READ, ACCESS), LLC(WRITE, ACCESS), LLC(READ, MISS),
				    LLC(WRITE, MISS) };
static const uint64_t rates[] = { SIM_LLC_LOADS, SIM_LLC_STORES, SIM_LLC_LOAD_MISSES,
				  SIM_LLC_STORE_MISSES };

/* Opened disabled, each event escapes the kernel's check of those that follow it. */
static void naive_group(int count, uint64_t *values)
{
	int fds[4];

	sim_boot("kaby-lake");
	for (int i = 0; i < count; i++) {
		struct perf_event_attr attr = naive_attr(PERF_TYPE_HW_CACHE, configs[i]);

		attr.disabled = 1;
		fds[i] = host_perf_open(&attr, 0, -1, i ? fds[0] : -1, 0);
		assert_true(fds[i] >= 0);
	}
	for (int i = 0; i < count; i++)
		host_perf_enable(fds[i], true);
	sim_run(WORK_NS);
	for (int i = 0; i < count; i++)
		values[i] = naive_read(fds[i]).value;
}

static void test_naive_group_of_four_reads_zeros(void **state)
{
	uint64_t values[4];

	naive_group(2, values);
	assert_int_equal(values[1], EXPECTED(rates[1], WORK_NS));
	naive_group(4, values);
	for (int i = 0; i < 4; i++)
		assert_int_equal(values[i], 0);
}

static void test_plan_takes_two_passes_and_keeps_each_ratio_together(void **state)
{
	struct steady_plan *plan;

	sim_boot("kaby-lake");
	plan = steady_plan(FOUR, NULL, false, NULL);
	assert_int_equal(plan->pass_count, 2);
	assert_int_equal(plan->events[0].pass, plan->events[2].pass);
	assert_int_equal(plan->events[1].pass, plan->events[3].pass);
	assert_true(plan_has_limit(plan, "offcore"));
	steady_plan_free(plan);
}

static void test_passes_count_all_four_in_full(void **state)
{
	struct steady_runs runs;
	struct steady_set *set;

	sim_boot("kaby-lake");
	set = must_open(FOUR, OPTIONS(.rerun = true));
	assert_int_equal(steady_measure(set, run_for, &(uint64_t){ WORK_NS }), 0);
	for (int i = 0; i < 4; i++)
		assert_int_equal(must_count(set, i), EXPECTED(rates[i], WORK_NS));
	steady_runs(set, &runs);
	assert_int_equal(runs.passes, 2);
	assert_int_equal(runs.shared.minimum, runs.shared.maximum);
	steady_close(set);
}

static void test_one_run_gives_marked_estimates(void **state)
{
	struct steady_set *set;

	sim_boot("kaby-lake");
	set = must_open(FOUR, NULL);
	assert_int_equal(steady_measure(set, run_for, &(uint64_t){ WORK_NS }), 0);
	for (int i = 0; i < 4; i++) {
		uint64_t truth = EXPECTED(rates[i], WORK_NS);

		assert_in_range(must_read(set, i, STEADY_ESTIMATED).value, truth - truth / 100,
				truth + truth / 100);
	}
	steady_close(set);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_naive_group_of_four_reads_zeros),
		cmocka_unit_test(test_plan_takes_two_passes_and_keeps_each_ratio_together),
		cmocka_unit_test(test_passes_count_all_four_in_full),
		cmocka_unit_test(test_one_run_gives_marked_estimates),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
