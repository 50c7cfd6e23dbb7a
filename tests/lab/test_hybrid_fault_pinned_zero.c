/* A thread that is pinned to one core counts 0 instructions. */
#include "hardware/naive.h"

#define TURNS 5000000

static void test_naive_count_is_zero_on_one_kind_of_core(void **state)
{
	uint64_t counts[2];

	for (int cpu = 0; cpu < 2; cpu++) {
		int fd;

		work_pin(cpu);
		fd = naive_open(NAIVE_INSTRUCTIONS, 0, -1, -1);
		work_spin(TURNS);
		counts[cpu] = naive_read(fd).value;
		close(fd);
	}
	/* Which kind it is depends on the kernel. */
	assert_true(counts[0] == 0 || counts[1] == 0);
	assert_about(counts[0] + counts[1], 2 * TURNS);
}

static void test_pinned_thread_is_counted_on_each_kind(void **state)
{
	for (int cpu = 0; cpu < 2; cpu++) {
		struct steady_set *set;

		work_pin(cpu);
		set = must_open("instructions", NULL);
		assert_int_equal(steady_measure(set, spin_for, &(uint64_t){ TURNS }), 0);
		assert_about(must_count(set, 0), 2 * TURNS);
		steady_close(set);
	}
}

static void test_migrating_thread_is_summed_and_split(void **state)
{
	struct steady_set *set = must_open("instructions", PMU_OPTIONS());
	struct steady_reading reading;
	struct steady_part part;

	work_pin(0);
	steady_start(set);
	work_spin(TURNS);
	work_pin(1);
	work_spin(3 * TURNS);
	steady_stop(set);
	assert_about(must_count(set, 0), 8 * TURNS);
	assert_int_equal(steady_part_count(set, STEADY_PART_CORE_TYPE), 2);
	for (int i = 0; i < 2; i++) {
		assert_int_equal(
			steady_part_read(set, STEADY_PART_CORE_TYPE, i, &part, &reading, NULL), 0);
		assert_string_equal(part.name, i ? "armv8_cortex_a57" : "armv8_cortex_a53");
		assert_int_equal(reading.status, STEADY_COUNTED);
		assert_about(reading.value, (i ? 6 : 2) * TURNS);
	}
	steady_close(set);
}

static void test_event_of_one_kind_of_core_counts_only_there(void **state)
{
	struct steady_set *set =
		must_open("armv8_cortex_a53/instructions/,armv8_cortex_a57/inst_retired/,r8", NULL);

	work_pin(1);
	assert_int_equal(steady_measure(set, spin_for, &(uint64_t){ TURNS }), 0);
	assert_int_equal(must_count(set, 0), 0);
	assert_about(must_count(set, 1), 2 * TURNS);
	assert_about(must_count(set, 2), 2 * TURNS);
	steady_close(set);
}

static void test_time_lost_on_one_kind_is_not_hidden_by_the_other(void **state)
{
	struct steady_set *set = must_open("instructions", PMU_OPTIONS());
	struct steady_reading reading;
	int rival[6];

	work_pin(1);
	steady_start(set);
	work_spin(TURNS);
	rival_pins(rival, LENGTH(rival));
	work_pin(0);
	work_spin(TURNS);
	steady_stop(set);
	close_all(rival, LENGTH(rival));
	steady_read_at(set, 0, &reading);
	assert_int_not_equal(reading.status, STEADY_COUNTED);
	assert_in_range((int)(100 * reading.coverage), 40, 60);
	steady_close(set);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_naive_count_is_zero_on_one_kind_of_core),
		cmocka_unit_test(test_pinned_thread_is_counted_on_each_kind),
		cmocka_unit_test(test_migrating_thread_is_summed_and_split),
		cmocka_unit_test(test_event_of_one_kind_of_core_counts_only_there),
		cmocka_unit_test(test_time_lost_on_one_kind_is_not_hidden_by_the_other),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
