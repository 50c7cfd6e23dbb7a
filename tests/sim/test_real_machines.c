/* Machines and events on which a plain perf_event_open fails, or gives a false number. */
#include <errno.h>

#include "events/pmus.h"
#include "sim/naive.h"

#define WORK_NS 10240000
#define WHOLE_CPUS PMU_OPTIONS(.scope = STEADY_SCOPE_WHOLE_CPU)

static struct steady_set *set;

static int close_set(void **state)
{
	steady_close(set);
	set = NULL;
	return 0;
}

static void measure(const char *events, const struct steady_options *options)
{
	steady_close(set);
	set = must_open(events, options);
	sim_migrate(0);
	assert_int_equal(steady_measure(set, run_for, &(uint64_t){ WORK_NS }), 0);
}

static void expect_count(size_t index, unsigned rate)
{
	assert_int_equal(must_count(set, index), EXPECTED(rate, WORK_NS));
}

static void expect_missing(size_t index, const char *cause, const char *words)
{
	struct steady_reading reading = must_read(set, index, STEADY_MISSING);

	assert_string_equal(reading.cause, cause);
	if (!strstr(reading.detail, words) && !strstr(reading.remedy, words))
		fail_msg("no '%s' in: %s; %s", words, reading.detail, reading.remedy);
}

static enum steady_source chosen_source(const char *event)
{
	struct steady_plan *plan = steady_plan(event, NULL, false, NULL);
	enum steady_source source = plan->events[0].info.source;

	steady_plan_free(plan);
	return source;
}

static void expect_false_zero(uint32_t type, uint64_t config)
{
	int naive = naive_open(type, config, -1);
	struct naive_count count;

	sim_run(WORK_NS);
	count = naive_read(naive);
	assert_true(!count.value && count.running == count.enabled);
	host_perf_close(naive);
}

static void test_alder_lake_without_small_cores(void **state)
{
	sim_boot("no-e-cores");
	assert_int_equal(naive_open(SIM_ATOM_TYPE, 0xc0, -1), -ENOMEM);
	measure("cycles,r151,cpu_core/instructions/,cpu_atom/cycles/,cpu_atom/event=1/",
		PMU_OPTIONS());
	expect_count(0, SIM_CYCLES);
	expect_count(1, SIM_L1D_MISSES);
	expect_count(2, SIM_INSTRUCTIONS);
	expect_missing(3, "unsupported-event", "cpu_atom is online");
	expect_missing(4, "unsupported-event", "cpu_atom is online");
}

static void test_cpu_that_comes_online_after_the_pmus_were_read(void **state)
{
	sim_boot("no-e-cores");
	sim_write_file("0-2", PMUS_DIRECTORY "/cpu_core/cpus");
	measure("cycles", WHOLE_CPUS);
	assert_string_equal(must_read(set, 0, STEADY_PARTIAL).cause, "unsupported-event");
}

static void test_guest_whose_host_filters_events(void **state)
{
	static const uint64_t allowed[] = { 0xc0, 0x3c, 0xc4, 0xc5, 0x4f2e, 0 };
	static const char *const flows[] = { "loads",	     "stores",
					     "calls",	     "conditional-branches",
					     "PAPI_LST_INS", "PAPI_BR_UCN" };

	sim_boot("virtual");
	sim_host_allows(allowed);
	expect_false_zero(PERF_TYPE_RAW, 0x81d0);
	for (size_t i = 0; i < LENGTH(flows); i++) {
		assert_int_equal(chosen_source(flows[i]), STEADY_SOURCE_TRANSLATOR);
		measure(flows[i], PMU_OPTIONS());
		expect_missing(0, "filtered", "host");
	}
	assert_int_equal(chosen_source("branches"), STEADY_SOURCE_PMU);
	/* The trial causes neither of the last-level cache's events, so only the work can tell. */
	measure("cache-references,cache-misses,PAPI_L2_DCM", PMU_OPTIONS());
	assert_true(must_count(set, 0) > 0);
	expect_missing(1, "filtered", "never moved");
	expect_missing(2, "filtered", "never moved");
	steady_start(set);
	steady_stop(set);
	assert_int_equal(must_count(set, 0), 0);
}

static void test_zero_is_believed_outside_a_guest(void **state)
{
	sim_boot("kaby-lake");
	sim_miscount(0x412e, 0);
	measure("cache-misses", PMU_OPTIONS());
	expect_count(0, 0);
}

static void test_each_known_answer_is_checked_from_both_sides(void **state)
{
	static const struct {
		const char *event;
		uint64_t raw;
	} events[] = {
		{ "instructions", 0xc0 },   { "branches", 0xc4 }, { "conditional-branches", 0x1c4 },
		{ "calls", 0x2c4 },	    { "loads", 0x81d0 },  { "stores", 0x82d0 },
		{ "PAPI_LST_INS", 0x82d0 },
	};

	for (size_t i = 0; i < LENGTH(events); i++) {
		for (unsigned percent = 80; percent <= 120; percent += 20) {
			sim_boot("kaby-lake");
			sim_miscount(events[i].raw, percent);
			assert_int_equal(chosen_source(events[i].event),
					 percent == 100 ? STEADY_SOURCE_PMU
							: STEADY_SOURCE_TRANSLATOR);
		}
	}
	for (unsigned percent = 0; percent <= 1000; percent += 1000) {
		close_set(state);
		sim_boot("kaby-lake");
		sim_miscount(0x3c, percent);
		measure("cycles,instructions", PMU_OPTIONS());
		expect_missing(0, "broken-pmu", "cycles");
		expect_count(1, SIM_INSTRUCTIONS);
	}
}

static void test_translator_takes_what_one_kind_of_core_lacks(void **state)
{
	sim_boot("lunar-lake");
	measure("calls", PMU_OPTIONS());
	expect_missing(0, "unsupported-event", "kind of core");
	assert_int_equal(chosen_source("calls"), STEADY_SOURCE_TRANSLATOR);
	assert_int_equal(chosen_source("loads"), STEADY_SOURCE_PMU);
}

static void test_top_down_metrics_get_slots_as_their_leader(void **state)
{
	for (int hybrid = 0; hybrid < 2; hybrid++) {
		sim_boot(hybrid ? "alder-lake" : "no-e-cores");
		assert_int_equal(naive_open(PERF_TYPE_RAW, 0x8000, -1), -EINVAL);
		measure("{slots,topdown-retiring}", PMU_OPTIONS());
		expect_count(0, SIM_SLOTS);
		expect_count(1, SIM_RETIRING);
		measure("cycles,topdown-retiring", PMU_OPTIONS());
		expect_count(0, SIM_CYCLES);
		expect_count(1, SIM_RETIRING);
		assert_false(steady_reads_in_user_space(set));
		close_set(state);
	}
}

static void test_events_for_sampling_are_refused(void **state)
{
	sim_boot("kaby-lake");
	expect_false_zero(PERF_TYPE_RAW, 0x01cd);
	measure("mem-loads,cpu/event=0xcd,umask=1,ldlat=30/p", PMU_OPTIONS());
	expect_missing(0, "unsupported-event", "`loads`");
	expect_missing(1, "unsupported-event", "sampling");
}

static void test_pinned_event_leaves_room_for_the_others(void **state)
{
	const uint64_t ns = 100 * MILLISECOND;

	sim_boot("zen");
	set = must_open("cycles:D,branches,branches,branches,branches,branches,branches",
			PMU_OPTIONS());
	steady_measure(set, run_for, (void *)&ns);
	assert_int_equal(must_count(set, 0), EXPECTED(SIM_CYCLES, ns));
	for (size_t i = 1; i < 7; i++)
		assert_near(must_read(set, i, STEADY_ESTIMATED).value, EXPECTED(SIM_BRANCHES, ns),
			    2);
}

static void test_one_bad_event_of_a_package_spares_the_rest(void **state)
{
	sim_boot("kaby-lake");
	sim_add_devices();
	measure("cycles,power/energy-pkg/u,power/event=4/,power/energy-pkg/", WHOLE_CPUS);
	expect_count(0, SIM_CYCLES);
	expect_missing(1, "unsupported-event", "power/energy-pkg/u");
	expect_missing(2, "unsupported-event", "power/event=4/");
	assert_in_range(must_count(set, 3), WORK_NS / 1024, WORK_NS / 1000);
}

static void test_numbered_pmus_are_added_up(void **state)
{
	static const unsigned rates[] = { SIM_IMC_0 + SIM_IMC_1, SIM_IMC_0 + SIM_IMC_1, SIM_IMC_1 };

	sim_boot("kaby-lake");
	sim_add_devices();
	measure("uncore_imc/event=4/,IMC/event=4/,uncore_imc_1/event=4/", WHOLE_CPUS);
	for (size_t i = 0; i < LENGTH(rates); i++)
		assert_near(must_count(set, i), EXPECTED(rates[i], WORK_NS), 1);
}

static void test_event_of_both_threads_is_scaled_or_names_its_obstacle(void **state)
{
	sim_boot("kaby-lake");
	set = must_open("Topdown-Total-Slots", PMU_OPTIONS());
	steady_start(set);
	sim_run(WORK_NS);
	assert_near(must_count(set, 0), EXPECTED(2 * SIM_CYCLES, WORK_NS), 1);
	close_set(state);
	sim_boot("kaby-lake");
	sim_drop_privilege(2);
	measure("topdown-total-slots", PMU_OPTIONS());
	expect_missing(0, "paranoid", "perf_event_paranoid=0");
}

static void test_operations_are_instructions_times_their_width(void **state)
{
	sim_boot("kaby-lake");
	measure("r01c7,r04c7,r10c7,r40c7,PAPI_DP_OPS", PMU_OPTIONS(.rerun = true));
	assert_int_equal(must_count(set, 4), must_count(set, 0) + 2 * must_count(set, 1) +
						     4 * must_count(set, 2) +
						     8 * must_count(set, 3));
	close_set(state);
	sim_boot("haswell");
	measure("PAPI_DP_OPS", PMU_OPTIONS());
	expect_missing(0, "unsupported-event", "no counter");
}

static void test_move_to_a_core_with_fewer_counters_cannot_fault(void **state)
{
	uint64_t value;

	sim_boot("alder-lake");
	set = must_open("branches", PMU_OPTIONS());
	assert_true(steady_reads_in_user_space(set));
	sim_migrate(0);
	sim_rival_pins(6);
	steady_start(set);
	sim_run(WORK_NS);
	sim_migrate_at_rdpmc(2);
	steady_peek(set, &value);
	assert_int_equal(sim_statistics.faults, 0);
	assert_near(value, EXPECTED(SIM_BRANCHES, WORK_NS), 1);
}

static void test_stalls_on_a_zen_that_the_kernel_takes_for_the_first(void **state)
{
	sim_boot("zen-4");
	expect_false_zero(PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND);
	measure("stalled-cycles-frontend,stalled-cycles-backend", PMU_OPTIONS());
	expect_count(0, SIM_FRONTEND_STALLS);
	expect_missing(1, "unsupported-event", "no counter");
}

static void test_raw_code_is_summed_only_if_the_cores_agree_on_it(void **state)
{
	sim_boot("alder-lake");
	set = must_open("r151,cpu/event=0x51,umask=1/,rc4,topdown-retiring", PMU_OPTIONS());
	sim_migrate(0);
	steady_start(set);
	sim_run(WORK_NS);
	sim_migrate(2);
	sim_run(WORK_NS);
	steady_stop(set);
	for (size_t i = 0; i < 2; i++)
		assert_int_equal(must_read(set, i, STEADY_PARTIAL).value,
				 EXPECTED(SIM_L1D_MISSES, WORK_NS));
	expect_count(2, 2 * SIM_BRANCHES);
	expect_count(3, 2 * SIM_RETIRING);
}

static void test_only_x86_is_told_to_write_an_rdpmc_file(void **state)
{
	struct steady_error why;

	sim_boot("kaby-lake");
	sim_forbid_user_reads();
	assert_true(steady_diagnose(STEADY_CAN_READ_IN_USER_SPACE, &why) < 0);
	assert_non_null(strstr(why.remedy, "/cpu/rdpmc"));
	/* Then it is neither Intel's nor AMD's, as Apple's is not. */
	sim_write_file("config:0-11", PMUS_DIRECTORY "/cpu/format/event");
	pmus_forget();
	assert_true(steady_diagnose(STEADY_CAN_READ_IN_USER_SPACE, &why) < 0);
	assert_null(strstr(why.remedy, "rdpmc"));
}

#define TEST(name) cmocka_unit_test_teardown(test_##name, close_set)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(alder_lake_without_small_cores),
		TEST(cpu_that_comes_online_after_the_pmus_were_read),
		TEST(guest_whose_host_filters_events),
		TEST(zero_is_believed_outside_a_guest),
		TEST(each_known_answer_is_checked_from_both_sides),
		TEST(translator_takes_what_one_kind_of_core_lacks),
		TEST(top_down_metrics_get_slots_as_their_leader),
		TEST(events_for_sampling_are_refused),
		TEST(pinned_event_leaves_room_for_the_others),
		TEST(one_bad_event_of_a_package_spares_the_rest),
		TEST(numbered_pmus_are_added_up),
		TEST(event_of_both_threads_is_scaled_or_names_its_obstacle),
		TEST(operations_are_instructions_times_their_width),
		TEST(move_to_a_core_with_fewer_counters_cannot_fault),
		TEST(stalls_on_a_zen_that_the_kernel_takes_for_the_first),
		TEST(raw_code_is_summed_only_if_the_cores_agree_on_it),
		TEST(only_x86_is_told_to_write_an_rdpmc_file),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
