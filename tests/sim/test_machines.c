/* Plans and readings on each simulated machine. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "sim/naive.h"

#define WORK_NS 10240000

static void measure(struct steady_set *set)
{
	assert_int_equal(steady_measure(set, run_for, &(uint64_t){ WORK_NS }), 0);
}

static void expect_plan(const char *events, size_t passes, const char *limit)
{
	struct steady_plan *plan = steady_plan(events, PMU_OPTIONS(), false, NULL);

	assert_int_equal(plan->pass_count, passes);
	assert_true(!limit || plan_has_limit(plan, limit));
	steady_plan_free(plan);
}

static void test_watchdog_costs_a_pass(void **state)
{
	static const char *const cases[][2] = {
		{ "kaby-lake",
		  "instructions,cycles,ref-cycles,branches,branch-misses,r4f2e,r412e" },
		{ "zen",
		  "instructions,cycles,branches,branch-misses,cache-references,cache-misses" },
	};

	for (size_t i = 0; i < LENGTH(cases); i++) {
		sim_boot(cases[i][0]);
		expect_plan(cases[i][1], 1, NULL);
		sim_boot(cases[i][0]);
		sim_start_watchdog();
		expect_plan(cases[i][1], 2, "watchdog");
	}
}

static void test_constrained_events_are_placed_first(void **state)
{
	/* Taken in order, the first four would fill a pass, and each of the last two need its own.
	 */
	sim_boot("haswell");
	expect_plan("r1a8,r2a8,r3a8,r4a8,r148,r8a3", 2, NULL);
}

static void test_smaller_core_sets_the_limit(void **state)
{
	sim_boot("alder-lake");
	expect_plan("rc5,rc5,rc5,rc5,rc5,rc5", 1, NULL);
	expect_plan("rc5,rc5,rc5,rc5,rc5,rc5,rc5", 2, "counters");
}

static void test_alder_lake_counts_on_both_kinds_of_core(void **state)
{
	struct steady_set *set;
	int naive;

	sim_boot("alder-lake");
	set = must_open("instructions,L1-dcache-load-misses", PMU_OPTIONS());
	naive = naive_open(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, -1);
	sim_migrate(2);
	measure(set);
	assert_int_equal(naive_read(naive).value, 0);
	assert_int_equal(must_count(set, 0), WORK_NS);
	must_read(set, 1, STEADY_MISSING); /* only the big cores have it */

	steady_start(set);
	sim_run(WORK_NS);
	sim_migrate(0);
	sim_run(WORK_NS);
	steady_stop(set);
	assert_int_equal(must_count(set, 0), 2 * WORK_NS);
	assert_string_equal(must_read(set, 1, STEADY_PARTIAL).cause, "unsupported-event");
	steady_close(set);
}

static void expect_missing(const char *event, const char *cause)
{
	struct steady_set *set = must_open(event, PMU_OPTIONS());

	measure(set);
	assert_string_equal(must_read(set, 0, STEADY_MISSING).cause, cause);
	steady_close(set);
}

static void test_dead_pmu_is_told_from_a_busy_one(void **state)
{
	struct naive_count count;
	int naive;

	sim_boot("dead-virtual");
	naive = naive_open(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, -1);
	sim_run(WORK_NS);
	count = naive_read(naive);
	assert_true(count.running == count.enabled && count.value < WORK_NS / 100);
	expect_missing("cycles", "broken-pmu");

	sim_boot("zen");
	sim_rival_pins(6);
	expect_missing("cycles", "counters-busy");
	sim_boot("virtual");
	expect_missing("LLC-loads", "unsupported-event");
	sim_boot("no-pmu");
	expect_missing("cycles", "no-pmu");
	sim_boot("zen");
	sim_drop_privilege(2);
	expect_missing("cycles:k", "paranoid");
}

static void test_rdpmc_is_used_in_a_guest_too(void **state)
{
	for (int guest = 0; guest < 2; guest++) {
		struct steady_set *set;

		sim_boot(guest ? "virtual" : "kaby-lake");
		set = must_open("instructions,cycles", PMU_OPTIONS());
		assert_true(steady_reads_in_user_space(set));
		measure(set);
		assert_int_equal(must_count(set, 1), EXPECTED(SIM_CYCLES, WORK_NS));
		steady_close(set);
	}
}

static void test_no_failed_open_leaks_or_gives_a_false_count(void **state)
{
	for (int successes = 0; successes < 80; successes++) {
		struct steady_reading reading;
		struct steady_set *set;

		sim_boot("alder-lake");
		sim_fail_opens(successes, successes % 2 ? EMFILE : ENOMEM);
		set = steady_open("instructions,cycles,task-clock", PMU_OPTIONS(), NULL);
		if (set) {
			sim_migrate(2);
			measure(set);
			steady_read_at(set, 0, &reading);
			assert_true(reading.status == STEADY_MISSING || reading.value == WORK_NS);
			steady_close(set);
		}
		assert_int_equal(sim_statistics.descriptors + sim_statistics.pages, 0);
	}
}

static void test_any_list_is_counted_in_full_by_passes(void **state)
{
	static const char *const machines[] = { "haswell-erratum", "haswell-no-ht", "kaby-lake",
						"alder-lake" };
	static const struct {
		const char *name;
		unsigned rate;
	} events[] = {
		{ "instructions", SIM_INSTRUCTIONS },
		{ "cycles", SIM_CYCLES },
		{ "ref-cycles", SIM_REF_CYCLES },
		{ "branches", SIM_BRANCHES },
		{ "PAPI_BR_UCN", SIM_BRANCHES - SIM_CONDITIONAL_BRANCHES },
		{ "loads", SIM_LOADS },
		{ "L1-dcache-stores", SIM_STORES },
		{ "PAPI_LST_INS", SIM_LOADS + SIM_STORES },
		{ "r82d0", SIM_STORES },
		{ "LLC-loads", SIM_LLC_LOADS },
		{ "LLC-stores", SIM_LLC_STORES },
		{ "LLC-load-misses", SIM_LLC_LOAD_MISSES },
		{ "LLC-store-misses", SIM_LLC_STORE_MISSES },
	};

	srand48(1);
	for (int round = 0; round < 300; round++) {
		size_t chosen[12], count = 1 + lrand48() % LENGTH(chosen), used = 0;
		struct steady_set *set;
		char list[512];

		sim_boot(machines[lrand48() % LENGTH(machines)]);
		if (lrand48() % 2)
			sim_start_watchdog();
		sim_migrate((int)(lrand48() % SIM_CPUS));
		for (size_t i = 0; i < count; i++) {
			chosen[i] = lrand48() % LENGTH(events);
			used += snprintf(list + used, sizeof(list) - used, "%s,",
					 events[chosen[i]].name);
		}
		set = must_open(list, PMU_OPTIONS(.rerun = true));
		measure(set);
		for (size_t i = 0; i < count; i++)
			assert_int_equal(must_count(set, i),
					 EXPECTED(events[chosen[i]].rate, WORK_NS));
		steady_close(set);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_watchdog_costs_a_pass),
		cmocka_unit_test(test_constrained_events_are_placed_first),
		cmocka_unit_test(test_smaller_core_sets_the_limit),
		cmocka_unit_test(test_alder_lake_counts_on_both_kinds_of_core),
		cmocka_unit_test(test_dead_pmu_is_told_from_a_busy_one),
		cmocka_unit_test(test_rdpmc_is_used_in_a_guest_too),
		cmocka_unit_test(test_no_failed_open_leaks_or_gives_a_false_count),
		cmocka_unit_test(test_any_list_is_counted_in_full_by_passes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
