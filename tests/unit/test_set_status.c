/* From evidence to a status, and the arithmetic of estimates. */
#include "hardware/testing.h"
#include "set/causes.h"
#include "set/reading.h"

#define RAN(count, expected, running) \
	.tally.value = (count), .tally.expected_ns = (expected), .tally.running_ns = (running)

static void test_each_kind_of_evidence_has_its_status(void **state)
{
	const struct cause *gap = &cause_offline, *excess = cause_translated(true);
	const struct {
		struct evidence evidence;
		enum steady_status status;
		const char *cause;
		double coverage;
	} cases[] = {
		{ { RAN(0, 0, 0) }, STEADY_COUNTED, NULL, 1 },
		{ { RAN(0, 8, 8) }, STEADY_COUNTED, NULL, 1 },
		{ { RAN(5, 8, 2) }, STEADY_ESTIMATED, "multiplexed", 0.25 },
		{ { RAN(0, 8, 0), .starved = &cause_busy }, STEADY_MISSING, "counters-busy", 0 },
		{ { RAN(5, 8, 8), .tally.gaps = 1, .tally.gap = gap },
		  STEADY_PARTIAL,
		  "cpu-offline",
		  1 },
		{ { RAN(0, 0, 0), .shortfall = gap }, STEADY_MISSING, "cpu-offline", 0 },
		{ { RAN(5, 8, 4), .excess = excess }, STEADY_INFLATED, "translator", 0.5 },
		{ { RAN(5, 8, 8), .shortfall = gap, .excess = excess },
		  STEADY_MISSING,
		  "cpu-offline",
		  0 },
		{ { RAN(5, 8, 8), .absence = &cause_forked }, STEADY_MISSING, "forked", 0 },
	};

	for (size_t i = 0; i < LENGTH(cases); i++) {
		struct steady_reading reading;

		reading_judge(&cases[i].evidence, &reading);
		assert_int_equal(reading.status, cases[i].status);
		assert_true(reading.coverage == cases[i].coverage);
		assert_int_equal(reading.value, reading.status == STEADY_MISSING
							? 0
							: cases[i].evidence.tally.value);
		assert_int_equal(!reading.remedy, !cases[i].cause);
		if (cases[i].cause)
			assert_string_equal(reading.cause, cases[i].cause);
	}
}

static void test_combining_never_improves_a_status(void **state)
{
	for (enum steady_status a = STEADY_COUNTED; a <= STEADY_MISSING; a++) {
		for (enum steady_status b = STEADY_COUNTED; b <= STEADY_MISSING; b++) {
			assert_int_equal(steady_status_combine(a, b), steady_status_combine(b, a));
			assert_true(steady_status_combine(a, b) >= a);
		}
	}
	assert_int_equal(steady_status_combine(STEADY_PARTIAL, STEADY_INFLATED), STEADY_MISSING);
}

static void test_scaling_survives_weeks_of_counts(void **state)
{
	const uint64_t week_ns = 7 * 86400 * 1000000000ULL, count = 1ULL << 56;

	assert_int_equal(tally_scale(8, 10, 10), 8);
	assert_int_equal(tally_scale(150, 100, 50), 300);
	assert_in_range(tally_scale(count, 4 * week_ns, week_ns), 4 * count - 1024,
			4 * count + 1024);
	assert_int_equal(tally_scale(count, week_ns, 1), INT64_MAX);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_each_kind_of_evidence_has_its_status),
		cmocka_unit_test(test_combining_never_improves_a_status),
		cmocka_unit_test(test_scaling_survives_weeks_of_counts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
