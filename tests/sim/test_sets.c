/* The library's own handling of hardware counters: fast reads, turns, laps and failures. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/naive.h"

#define EIGHT_RAW "r01a8,r02a8,r04a8,r08a8,r10a8,r20a8,r40a8,r80a8"
#define SETS 3

static void test_reads_use_the_page_until_time_is_lost(void **state)
{
	struct steady_reading readings[2];
	struct steady_set *set;
	uint64_t values[2];
	int reads;

	sim_boot("zen");
	set = must_open("instructions,cycles", PMU_OPTIONS());
	assert_true(steady_reads_in_user_space(set));
	steady_start(set);
	reads = sim_statistics.reads;
	for (int i = 1; i <= 3; i++) {
		sim_run(10 * MILLISECOND);
		sim_sleep(MILLISECOND);
		steady_read_all(set, readings);
		assert_int_equal(readings[1].status, STEADY_COUNTED);
		assert_near(readings[1].value, EXPECTED(SIM_CYCLES, i * (10 * MILLISECOND)), 1);
		assert_int_equal(steady_peek(set, values), 0);
		assert_near(values[0], readings[0].value, 1);
	}
	assert_int_equal(sim_statistics.reads, reads);
	sim_rival_pins(6);
	sim_run(10 * MILLISECOND);
	sim_rival_pins(0);
	sim_run(10 * MILLISECOND);
	assert_int_equal(steady_peek(set, values), 1);
	reads = sim_statistics.reads;
	assert_int_equal(steady_peek(set, values), 0);
	assert_int_equal(sim_statistics.reads, reads);
	assert_near(must_read(set, 0, STEADY_ESTIMATED).value, 50 * MILLISECOND, 1);
	steady_close(set);
}

static void test_pages_follow_a_thread_to_another_kind_of_core(void **state)
{
	struct steady_set *set;
	int reads;

	sim_boot("alder-lake");
	set = must_open("instructions", PMU_OPTIONS());
	steady_start(set);
	for (int i = 1; i <= 4; i++) {
		sim_migrate(i % 2 * 2);
		sim_run(10 * MILLISECOND);
		assert_near(must_count(set, 0), i * (10 * MILLISECOND), 1);
		reads = sim_statistics.reads;
		must_count(set, 0);
		assert_int_equal(sim_statistics.reads, reads);
	}
	steady_close(set);
}

static void test_a_second_open_makes_no_trial(void **state)
{
	int opens;

	sim_boot("kaby-lake");
	steady_close(must_open("instructions,cycles,branches", PMU_OPTIONS()));
	opens = sim_statistics.opens;
	steady_close(must_open("instructions,cycles,branches", PMU_OPTIONS()));
	/* The counters, a clock, the prctl detector, and one that asks for permission. */
	assert_int_equal(sim_statistics.opens - opens, 3 + 3);
}

static void test_a_stopped_set_holds_no_counter(void **state)
{
	struct steady_set *sets[SETS];

	sim_boot("kaby-lake");
	for (size_t i = 0; i < SETS; i++)
		sets[i] = must_open("r01a8,r02a8,r04a8,r08a8", PMU_OPTIONS());
	for (size_t i = 0; i < SETS; i++) {
		steady_start(sets[i]);
		sim_run(20 * MILLISECOND);
		steady_stop(sets[i]);
		assert_true(must_count(sets[i], 3) > 0);
	}
	for (size_t i = 0; i < SETS; i++)
		steady_close(sets[i]);
}

static void test_max_counters_takes_turns_by_lap(void **state)
{
	struct steady_reading totals[2], laps[2];
	struct steady_set *set;

	sim_boot("zen");
	set = must_open("instructions,branches", PMU_OPTIONS(.max_counters = 1));
	steady_start(set);
	for (int lap = 0; lap < 21; lap++) {
		int on;

		sim_run(10 * MILLISECOND);
		steady_lap(set, totals, laps);
		on = laps[0].status == STEADY_MISSING;
		assert_true(laps[on].coverage > 0.99);
		assert_near(laps[on].value, (10 * MILLISECOND) >> on, 1);
		assert_true(laps[!on].coverage < 0.01);
		assert_int_equal(laps[!on].status, STEADY_MISSING);
	}
	assert_int_equal(totals[0].status, STEADY_ESTIMATED);
	assert_near(totals[0].value, 210 * MILLISECOND, 6);
	assert_near(totals[1].value, 105 * MILLISECOND, 6);
	steady_close(set);
}

static void test_laps_recover_when_a_rival_leaves(void **state)
{
	static const char *const lists[] = { "branches", "branches:D" };

	for (size_t i = 0; i < LENGTH(lists); i++) {
		struct steady_reading total, lap;
		struct steady_set *set;
		uint64_t highest = 0;

		sim_boot("zen");
		set = must_open(lists[i], PMU_OPTIONS());
		steady_start(set);
		for (int step = 0; step < 8; step++) {
			sim_rival_pins(step == 2 || step == 3 ? 6 : 0);
			sim_run(10 * MILLISECOND);
			steady_lap(set, &total, &lap);
			assert_true(total.value >= highest);
			highest = total.value;
			if (step == 3) {
				assert_int_equal(lap.status, STEADY_MISSING);
				assert_string_equal(lap.cause, "counters-busy");
			} else if (step < 2 || step > 5) {
				assert_int_equal(lap.status, STEADY_COUNTED);
				assert_near(lap.value, 5 * MILLISECOND, 1);
			}
		}
		assert_int_equal(total.status, i ? STEADY_PARTIAL : STEADY_ESTIMATED);
		steady_close(set);
	}
}

static void test_an_event_of_one_kind_of_core_loses_nothing_elsewhere(void **state)
{
	struct steady_set *set;
	uint64_t on_big_core;

	sim_boot("alder-lake");
	set = must_open("cpu_atom/instructions/,L1-dcache-load-misses", PMU_OPTIONS());
	steady_start(set);
	sim_run(30 * MILLISECOND);
	assert_int_equal(must_count(set, 0), 0);
	on_big_core = must_count(set, 1);
	sim_migrate(2);
	sim_run(10 * MILLISECOND);
	steady_stop(set);
	assert_near(must_count(set, 0), 10 * MILLISECOND, 1);
	/* The small cores have no such event, and a big core's rate says nothing of theirs. */
	assert_near(must_read(set, 1, STEADY_PARTIAL).value, on_big_core, 1);
	steady_close(set);
}

static void test_no_failed_open_leaks(void **state)
{
	static const int codes[] = { EMFILE, ENOMEM, EINVAL, EACCES };

	for (int successes = 0; successes < 400; successes++) {
		struct steady_set *set;

		sim_boot("alder-lake");
		sim_fail_opens(successes, codes[successes % LENGTH(codes)]);
		set = must_open("instructions," EIGHT_RAW, PMU_OPTIONS(.rerun = successes % 3));
		do {
			steady_start(set);
			sim_run(MILLISECOND);
			steady_stop(set);
		} while (steady_next_run(set));
		steady_close(set);
		assert_int_equal(sim_statistics.descriptors, 0);
		assert_int_equal(sim_statistics.pages, 0);
	}
}

static void test_totals_never_fall_whatever_happens(void **state)
{
	for (unsigned seed = 0; seed < 30; seed++) {
		struct steady_reading readings[9];
		uint64_t highest[9] = { 0 }, ran_ns = 0;
		unsigned random = seed;
		struct steady_set *set;

		sim_boot(seed % 2 ? "alder-lake" : "haswell-erratum");
		set = must_open(seed % 3 ? "instructions," EIGHT_RAW : "instructions",
				PMU_OPTIONS());
		steady_start(set);
		for (int step = 0; step < 100; step++) {
			uint64_t ns = 100000 + rand_r(&random) % (5 * MILLISECOND);

			switch (rand_r(&random) % 8) {
			case 0:
				sim_migrate(rand_r(&random) % SIM_CPUS);
				break;
			case 1:
				sim_rival_pins(rand_r(&random) % 3);
				break;
			case 2:
				steady_pause(set);
				sim_run(ns);
				steady_resume(set);
				break;
			case 3:
				sim_run_in_kernel(ns);
				break;
			default:
				sim_run(ns);
				ran_ns += ns;
			}
			steady_read_all(set, readings);
			for (size_t i = 0; i < steady_size(set); i++) {
				assert_true(readings[i].value >= highest[i]);
				highest[i] = readings[i].value;
			}
			if (readings[0].status == STEADY_COUNTED)
				assert_in_range(readings[0].value, ran_ns, ran_ns + 100000);
		}
		steady_close(set);
	}
}

static void test_a_hundred_events_plan_into_full_passes(void **state)
{
	char events[1024] = "";
	struct steady_plan *plan;

	for (int i = 1; i <= 100; i++)
		sprintf(events + strlen(events), ",r%02xa8", i);
	sim_boot("kaby-lake");
	plan = steady_plan(events + 1, PMU_OPTIONS(), false, NULL);
	assert_int_equal(plan->pass_count, 100 / 4);
	assert_in_range(sim_statistics.opens, 100, 100 * 40);
	steady_plan_free(plan);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_reads_use_the_page_until_time_is_lost),
		cmocka_unit_test(test_pages_follow_a_thread_to_another_kind_of_core),
		cmocka_unit_test(test_a_second_open_makes_no_trial),
		cmocka_unit_test(test_a_stopped_set_holds_no_counter),
		cmocka_unit_test(test_max_counters_takes_turns_by_lap),
		cmocka_unit_test(test_laps_recover_when_a_rival_leaves),
		cmocka_unit_test(test_an_event_of_one_kind_of_core_loses_nothing_elsewhere),
		cmocka_unit_test(test_no_failed_open_leaks),
		cmocka_unit_test(test_totals_never_fall_whatever_happens),
		cmocka_unit_test(test_a_hundred_events_plan_into_full_passes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
