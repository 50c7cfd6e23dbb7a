/* A watch on simulated counters, which other users take and give back. */
#include <math.h>
#include <stdlib.h>
#include <steadycount/watch.h>
#include <string.h>

#include "sim/naive.h"

#define INTERVAL_NS (20 * MILLISECOND)
#define MANY_EVENTS                                                                       \
	"instructions,cycles,branches,branch-misses,cache-references,cache-misses,r0148," \
	"r0248,r0348,r0448"

static struct steady_watch *watch;

static void begin(const char *events, const struct steady_options *options, uint64_t interval_ns)
{
	watch = steady_watch_open(events, options, interval_ns, NULL);
	assert_non_null(watch);
	assert_int_equal(steady_watch_start(watch, NULL), 0);
}

static const struct steady_interval *next(void)
{
	const struct steady_interval *interval;

	assert_int_equal(steady_watch_next(watch, &interval, NULL), 1);
	return interval;
}

static int release(void **state)
{
	steady_watch_close(watch);
	watch = NULL;
	return sim_statistics.descriptors || sim_statistics.pages;
}

static void test_counter_taken_away_leaves_a_gap_and_comes_back(void **state)
{
	const uint64_t expected = EXPECTED(SIM_BRANCHES, INTERVAL_NS);
	const struct steady_interval *interval;

	sim_boot("zen");
	begin(*state, NULL, INTERVAL_NS);
	assert_int_equal(next()->deltas[0].status, STEADY_COUNTED);
	sim_rival_pins(6);
	next();
	interval = next();
	assert_int_equal(interval->deltas[0].status, STEADY_MISSING);
	assert_string_equal(interval->deltas[0].cause, "counters-busy");
	assert_true(isnan(steady_watch_rate(interval, &interval->deltas[0])));
	sim_rival_pins(0);
	next();
	next();
	interval = next();
	assert_int_equal(interval->deltas[0].status, STEADY_COUNTED);
	assert_in_range(interval->deltas[0].value, expected - expected / 100,
			expected + expected / 100);
	assert_int_not_equal(interval->totals[0].status, STEADY_COUNTED);
}

static void test_counters_that_were_busy_at_the_start_are_used_once_free(void **state)
{
	sim_boot("zen");
	sim_rival_pins(6);
	begin("branches", NULL, INTERVAL_NS);
	assert_int_equal(next()->deltas[0].status, STEADY_MISSING);
	sim_rival_pins(0);
	next();
	assert_int_equal(next()->deltas[0].status, STEADY_COUNTED);
}

static void test_rates_are_true_although_a_read_is_held_up(void **state)
{
	sim_boot("zen");
	begin("instructions,task-clock", NULL, INTERVAL_NS);
	next();
	sim_delay_next_read(INTERVAL_NS / 2);
	for (int i = 0; i < 3; i++) {
		const struct steady_interval *interval = next();

		/* One in each nanosecond. */
		for (int event = 0; event < 2; event++)
			assert_in_range(steady_watch_rate(interval, &interval->deltas[event]),
					990000000, 1010000000);
	}
}

static void test_ratio_of_multiplexed_events_is_true(void **state)
{
	int seen = 0;

	sim_boot("zen");
	begin(MANY_EVENTS, NULL, INTERVAL_NS);
	for (int i = 0; i < 50; i++) {
		/* Scaled apart, two events would see different shares of this. */
		sim_run_in_kernel(i % 7 * MILLISECOND);

		const struct steady_interval *interval = next();

		if (interval->metric_count && !strcmp(interval->metrics[0].name, "ipc")) {
			assert_int_equal(interval->metrics[0].status, STEADY_ESTIMATED);
			assert_float_equal(interval->metrics[0].value,
					   (double)SIM_INSTRUCTIONS / SIM_CYCLES, 1e-4);
			seen++;
		}
	}
	assert_int_equal(seen, 50);
}

static void test_events_that_take_turns_give_no_ratio(void **state)
{
	sim_boot("zen");
	begin("branches,branch-misses", OPTIONS(.max_counters = 1), INTERVAL_NS);
	for (int i = 0; i < 20; i++)
		assert_int_equal(next()->metric_count, 0);
}

static void test_max_counters_leaves_room_and_gives_each_event_turns(void **state)
{
	const uint64_t branches = EXPECTED(SIM_BRANCHES, INTERVAL_NS);
	int rival = -1, fds[4];

	sim_boot("zen");
	begin(MANY_EVENTS, OPTIONS(.max_counters = 2), INTERVAL_NS);
	for (size_t i = 0; i < LENGTH(fds); i++) {
		fds[i] = naive_open(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, rival);
		rival = fds[0];
	}
	for (int i = 0; i < 20; i++) {
		const struct steady_interval *interval = next();

		for (size_t event = 0; event < interval->event_count; event++)
			assert_int_equal(interval->deltas[event].status, STEADY_ESTIMATED);
		assert_in_range(interval->deltas[2].value, branches * 9 / 10, branches * 11 / 10);
	}

	struct naive_count count = naive_read(rival);

	assert_int_equal(count.running, count.enabled);
	for (size_t i = LENGTH(fds); i-- > 0;)
		host_perf_close(fds[i]);
}

static void test_totals_never_fall_whatever_happens(void **state)
{
	uint64_t before[16] = { 0 };
	unsigned seed = 7;

	sim_boot("alder-lake");
	begin(MANY_EVENTS, NULL, MILLISECOND);
	for (int i = 0; i < 3000; i++) {
		if (rand_r(&seed) % 20 == 0)
			sim_rival_pins(rand_r(&seed) % 7);
		if (rand_r(&seed) % 5 == 0)
			sim_migrate(rand_r(&seed) % SIM_CPUS);
		(rand_r(&seed) % 2 ? sim_run
				   : sim_run_in_kernel)(rand_r(&seed) % (9 * MILLISECOND));

		const struct steady_interval *interval = next();

		for (size_t event = 0; event < interval->event_count; event++) {
			const struct steady_reading *total = &interval->totals[event];

			assert_false(steady_watch_rate(interval, &interval->deltas[event]) < 0);
			if (total->status == STEADY_MISSING)
				continue;
			assert_in_range(total->value, before[event], UINT64_MAX);
			before[event] = total->value;
		}
	}
	assert_true(before[0] > 0);
}

static void test_shared_counters_are_read_out_of_step_with_the_tick(void **state)
{
	unsigned eighths = 0; /* of a millisecond, in which a read fell */

	sim_boot("zen");
	begin(MANY_EVENTS, NULL, 4 * MILLISECOND);
	for (uint64_t number = 1; number <= 40; number++) {
		uint64_t elapsed_ns = next()->elapsed_ns;

		assert_int_equal(elapsed_ns / (4 * MILLISECOND), number);
		eighths |= 1U << (elapsed_ns % MILLISECOND * 8 / MILLISECOND);
	}
	assert_int_equal(eighths, 0xff);
}

static void test_remedy_for_no_pmu_suits_a_watch(void **state)
{
	const char *remedy;

	sim_boot("no-pmu");
	watch = steady_watch_open("instructions", OPTIONS(.scope = STEADY_SCOPE_WHOLE_CPU),
				  INTERVAL_NS, NULL);
	assert_int_equal(steady_watch_start(watch, NULL), 0);
	remedy = next()->totals[0].remedy;
	assert_non_null(strstr(remedy, "task-clock"));
	assert_null(strstr(remedy, "steadycount stat"));
}

static void test_translator_is_never_used(void **state)
{
	struct steady_error error;
	const struct steady_interval *interval;

	sim_boot("no-pmu");
	assert_null(steady_watch_open("instructions", OPTIONS(.source = STEADY_SOURCE_TRANSLATOR),
				      INTERVAL_NS, &error));
	assert_string_equal(error.cause, "bad-options");
	begin("instructions,calls", NULL, INTERVAL_NS);
	interval = next();
	assert_string_equal(interval->totals[0].cause, "no-pmu");
	assert_int_equal(interval->totals[1].status, STEADY_MISSING);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_teardown(name, release)
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_prestate_setup_teardown(
			test_counter_taken_away_leaves_a_gap_and_comes_back, NULL, release,
			"branches"),
		cmocka_unit_test_prestate_setup_teardown(
			test_counter_taken_away_leaves_a_gap_and_comes_back, NULL, release,
			"branches:D"),
		TEST(test_counters_that_were_busy_at_the_start_are_used_once_free),
		TEST(test_rates_are_true_although_a_read_is_held_up),
		TEST(test_ratio_of_multiplexed_events_is_true),
		TEST(test_events_that_take_turns_give_no_ratio),
		TEST(test_max_counters_leaves_room_and_gives_each_event_turns),
		TEST(test_totals_never_fall_whatever_happens),
		TEST(test_shared_counters_are_read_out_of_step_with_the_tick),
		TEST(test_remedy_for_no_pmu_suits_a_watch),
		TEST(test_translator_is_never_used),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
