/* The simulator follows the kernel's rules, as seen through perf_event_open. */
#include <errno.h>

#include "sim/naive.h"

/* Return: whether a group of these raw events runs, or a negative errno value from opening it. */
static int group_runs(const uint64_t *codes, int count)
{
	struct perf_event_attr attr = naive_attr(PERF_TYPE_RAW, codes[0]);
	int fds[16] = { 0 }, opened = 1, result = 0;

	attr.disabled = 1;
	fds[0] = host_perf_open(&attr, 0, -1, -1, 0);
	while (opened < count && (result = naive_open(PERF_TYPE_RAW, codes[opened], fds[0])) >= 0)
		fds[opened++] = result;
	if (result >= 0) {
		host_perf_enable(fds[0], true);
		sim_run(MILLISECOND);
		result = naive_read(fds[0]).running > 0;
	}
	while (opened)
		host_perf_close(fds[--opened]);
	return result;
}

#define RUNS(...)                               \
	group_runs((uint64_t[]){ __VA_ARGS__ }, \
		   sizeof((uint64_t[]){ __VA_ARGS__ }) / sizeof(uint64_t))

static void test_fixed_counters_add_to_general_ones(void **state)
{
	sim_boot("kaby-lake");
	assert_int_equal(RUNS(0xc0, 0x3c, 0x300, 0xc4, 0xc5, 0x4f2e, 0x412e), 1);
	assert_int_equal(RUNS(0xc4, 0xc5, 0x4f2e, 0x412e, 0x151), -EINVAL);
	assert_int_equal(RUNS(0x300, 0x300), -EINVAL);
}

static void test_watchdog_starves_a_group_that_opens(void **state)
{
	sim_boot("kaby-lake");
	sim_start_watchdog();
	assert_int_equal(RUNS(0x3c, 0xc4, 0xc5, 0x4f2e, 0x412e), 0);
	assert_int_equal(RUNS(0xc4, 0xc5, 0x4f2e, 0x412e), 1);
	sim_boot("zen");
	sim_start_watchdog();
	assert_int_equal(RUNS(0xc0, 0xc1, 0xc2, 0xc3, 0xc4, 0xc8), 0);
	assert_int_equal(RUNS(0xc0, 0xc1, 0xc2, 0xc3, 0xc4), 1);
}

static void test_erratum_halves_the_counters_beside_a_corrupting_event(void **state)
{
	sim_boot("haswell");
	assert_int_equal(RUNS(0x81d0, 0x82d0, 0x151), 1);
	sim_boot("haswell-erratum");
	assert_int_equal(RUNS(0x81d0, 0x82d0, 0x151), 0);
	assert_int_equal(RUNS(0x81d0, 0x82d0, 0xc0, 0x3c, 0x300), 1);
	assert_int_equal(RUNS(0xc4, 0xc5, 0x151, 0x412e), 1);
	sim_sibling_counts_loads();
	assert_int_equal(RUNS(0xc4, 0xc5, 0x151), 0);
}

static void test_some_events_need_particular_counters(void **state)
{
	sim_boot("haswell-no-ht");
	assert_int_equal(RUNS(0x0148, 0x08a3), -EINVAL);
	assert_int_equal(RUNS(0xc4, 0xc5, 0x151, 0x412e, 0x81d0, 0x82d0, 0x01d1, 0x02d1), 1);
	assert_int_equal(RUNS(0x81d0, 0x82d0, 0x01d1, 0x02d1, 0x04d1), -EINVAL);
	sim_boot("zen");
	assert_int_equal(RUNS(0xff03, 0x0103, 0xc0, 0xc2), 1);
	assert_int_equal(RUNS(0xff03, 0x0103, 0xc0, 0xc2, 0xc3), -EINVAL);
}

static void test_third_offcore_filter_is_refused(void **state)
{
	int leader;

	sim_boot("kaby-lake");
	leader = naive_open(PERF_TYPE_HW_CACHE, LLC(READ, ACCESS), -1);
	assert_true(naive_open(PERF_TYPE_HW_CACHE, LLC(READ, MISS), leader) >= 0);
	assert_true(naive_open(PERF_TYPE_HW_CACHE, LLC(READ, MISS), leader) >= 0);
	assert_int_equal(naive_open(PERF_TYPE_HW_CACHE, LLC(WRITE, MISS), leader), -EINVAL);
	sim_boot("virtual");
	assert_int_equal(naive_open(PERF_TYPE_HW_CACHE, LLC(READ, MISS), -1), -ENXIO);
}

static void test_rotation_shares_counters_evenly(void **state)
{
	int fds[8];

	sim_boot("kaby-lake");
	for (int i = 0; i < 8; i++)
		fds[i] = naive_open(PERF_TYPE_RAW, 0xc4, -1);
	sim_run(80ULL * SIM_TICK_NS);
	for (int i = 0; i < 8; i++) {
		struct naive_count count = naive_read(fds[i]);

		assert_in_range(count.running * 100 / count.enabled, 49, 50);
	}
}

static void test_pinned_event_that_loses_its_counter_stays_in_error(void **state)
{
	struct perf_event_attr attr = naive_attr(PERF_TYPE_RAW, 0xc4);
	struct naive_count count;
	int fd;

	sim_boot("kaby-lake");
	attr.pinned = 1;
	fd = host_perf_open(&attr, 0, -1, -1, 0);
	sim_run(MILLISECOND);
	sim_rival_pins(4);
	sim_rival_pins(0);
	sim_run(MILLISECOND);
	assert_int_equal(host_perf_read(fd, &count, sizeof(count)), 0);
	host_perf_enable(fd, true);
	count = naive_read(fd);
	assert_int_equal(count.value, EXPECTED(SIM_BRANCHES, MILLISECOND));
	assert_int_equal(count.enabled, count.running);
}

static void test_hybrid_pmus_keep_to_their_own_cpus(void **state)
{
	struct perf_event_attr attr = naive_attr(SIM_ATOM_TYPE, 0xc0);
	int big, small;

	sim_boot("alder-lake");
	big = naive_open(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, -1);
	small = naive_open(SIM_ATOM_TYPE, 0xc0, -1);
	assert_int_equal(naive_open(SIM_ATOM_TYPE, 0xc0, big), -EINVAL);
	assert_int_equal(host_perf_open(&attr, 0, 0, -1, 0), -ENOENT);
	sim_run(3 * MILLISECOND);
	sim_migrate(2);
	sim_run(7 * MILLISECOND);
	sim_sleep(100 * MILLISECOND);
	assert_int_equal(naive_read(big).value, 3 * MILLISECOND);
	assert_int_equal(naive_read(small).value, 7 * MILLISECOND);
	assert_in_range(naive_read(small).enabled, 10 * MILLISECOND, 11 * MILLISECOND);
}

static void test_page_and_counter_add_up_to_the_count(void **state)
{
	const volatile struct perf_event_mmap_page *page;
	int64_t counter;

	sim_boot("kaby-lake");
	page = host_perf_map(naive_open(PERF_TYPE_RAW, 0xc0, -1), 0);
	sim_run(1000);
	sim_sleep(1000);
	sim_run(234);
	assert_int_equal(page->index, 1 + (1 << 30));
	counter = (int64_t)(host_counter_read(page->index) << 16) >> 16;
	assert_true(counter < 0);
	assert_int_equal(page->offset + counter, 1234);
	host_perf_unmap(page, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_fixed_counters_add_to_general_ones),
		cmocka_unit_test(test_watchdog_starves_a_group_that_opens),
		cmocka_unit_test(test_erratum_halves_the_counters_beside_a_corrupting_event),
		cmocka_unit_test(test_some_events_need_particular_counters),
		cmocka_unit_test(test_third_offcore_filter_is_refused),
		cmocka_unit_test(test_rotation_shares_counters_evenly),
		cmocka_unit_test(test_pinned_event_that_loses_its_counter_stays_in_error),
		cmocka_unit_test(test_hybrid_pmus_keep_to_their_own_cpus),
		cmocka_unit_test(test_page_and_counter_add_up_to_the_count),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
