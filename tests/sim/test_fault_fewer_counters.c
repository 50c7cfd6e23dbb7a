/* After a kernel update, a Haswell counts fewer events at once, and multiplexed totals fall. */
#include "sim/naive.h"

#define CHOSEN "PAPI_LD_INS,PAPI_SR_INS"
#define THREE CHOSEN ",PAPI_L1_DCM"

static uint64_t naive_loads_beside_stores_and_misses(const char *machine)
{
	struct perf_event_attr attr = naive_attr(PERF_TYPE_RAW, 0x81d0);
	int leader;

	sim_boot(machine);
	attr.disabled = 1;
	leader = host_perf_open(&attr, 0, -1, -1, 0);
	assert_true(naive_open(PERF_TYPE_RAW, 0x82d0, leader) >= 0);
	assert_true(naive_open(PERF_TYPE_RAW, 0x0151, leader) >= 0);
	host_perf_enable(leader, true);
	sim_run(MILLISECOND);
	return naive_read(leader).value;
}

static void test_naive_group_stops_counting_after_the_update(void **state)
{
	assert_int_equal(naive_loads_beside_stores_and_misses("haswell"),
			 EXPECTED(SIM_LOADS, MILLISECOND));
	assert_int_equal(naive_loads_beside_stores_and_misses("haswell-erratum"), 0);
}

static void uneven_work(int step)
{
	(step / 7 % 2 ? sim_run_in_kernel : sim_run)(MILLISECOND);
}

static void test_naive_multiplexed_total_falls(void **state)
{
	uint64_t last = 0;
	int loads, falls = 0;

	sim_boot("haswell-erratum");
	loads = naive_open(PERF_TYPE_RAW, 0x81d0, -1);
	naive_open(PERF_TYPE_RAW, 0x82d0, -1);
	naive_open(PERF_TYPE_RAW, 0x0151, -1);
	for (int step = 0; step < 100; step++) {
		uint64_t total;

		uneven_work(step);
		total = naive_scale(naive_read(loads));
		falls += total < last;
		last = total;
	}
	assert_true(falls > 0);
}

static void test_estimate_never_falls(void **state)
{
	struct steady_reading reading;
	struct steady_set *set;
	uint64_t last = 0;

	sim_boot("haswell-erratum");
	set = must_open(THREE, PMU_OPTIONS());
	steady_start(set);
	for (int step = 0; step < 100; step++) {
		uneven_work(step);
		steady_read_at(set, 0, &reading);
		if (last || reading.status != STEADY_MISSING) {
			assert_true(reading.value >= last);
			last = reading.value;
		}
	}
	assert_int_equal(reading.status, STEADY_ESTIMATED);
	steady_close(set);
}

static bool is_addable(const struct steady_plan *plan, const char *name)
{
	for (size_t i = 0; i < plan->addable_count; i++)
		if (strcmp(plan->addable[i], name) == 0)
			return true;
	return false;
}

static void test_erratum_leaves_the_fixed_counters_and_the_sum(void **state)
{
	static const char *const left[] = { "PAPI_TOT_INS", "PAPI_TOT_CYC", "PAPI_REF_CYC",
					    "PAPI_LST_INS" };
	struct steady_plan *plan;
	size_t presets = 0;

	sim_boot("haswell-erratum");
	plan = steady_plan(CHOSEN, NULL, true, NULL);
	assert_int_equal(plan->pass_count, 1);
	assert_true(plan_has_limit(plan, "ht-erratum"));
	for (size_t i = 0; i < LENGTH(left); i++)
		assert_true(is_addable(plan, left[i]));
	for (size_t i = 0; i < plan->addable_count; i++)
		presets += strncmp(plan->addable[i], "PAPI_", 5) == 0;
	assert_int_equal(presets, LENGTH(left));
	assert_false(is_addable(plan, "branches"));
	steady_plan_free(plan);
}

static void test_without_the_erratum_cache_misses_fit_too(void **state)
{
	struct steady_plan *plan;

	sim_boot("haswell");
	plan = steady_plan(CHOSEN, NULL, true, NULL);
	assert_true(is_addable(plan, "PAPI_L1_DCM"));
	assert_false(plan_has_limit(plan, "ht-erratum"));
	steady_plan_free(plan);
}

static void test_passes_count_all_three_in_full(void **state)
{
	struct steady_set *set;

	sim_boot("haswell-erratum");
	set = must_open(THREE ",PAPI_LST_INS", PMU_OPTIONS(.rerun = true));
	assert_int_equal(steady_measure(set, run_for, &(uint64_t){ 1024000 }), 0);
	assert_int_equal(must_count(set, 0), 1000 * SIM_LOADS);
	assert_int_equal(must_count(set, 1), 1000 * SIM_STORES);
	assert_int_equal(must_count(set, 2), 1000 * SIM_L1D_MISSES);
	assert_int_equal(must_count(set, 3), 1000 * (SIM_LOADS + SIM_STORES));
	steady_close(set);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_naive_group_stops_counting_after_the_update),
		cmocka_unit_test(test_naive_multiplexed_total_falls),
		cmocka_unit_test(test_estimate_never_falls),
		cmocka_unit_test(test_erratum_leaves_the_fixed_counters_and_the_sum),
		cmocka_unit_test(test_without_the_erratum_cache_misses_fit_too),
		cmocka_unit_test(test_passes_count_all_three_in_full),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
