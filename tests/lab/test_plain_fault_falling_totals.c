/* Totals of multiplexed events run backwards when the rate of the work changes. */
#include <fcntl.h>

#include "hardware/naive.h"

#define STEPS 60
#define COPIES 12 /* on 6 counters */
/* Distinct events, so that none shares another's counter. The first counts user instructions. */
#define TWELVE_EVENTS                                                                   \
	"instructions,instructions:k,instructions:uk,instructions:ukh,instructions:uh," \
	"instructions:kh,cycles,cycles:k,cycles:uk,cycles:ukh,cycles:uh,cycles:kh"

/* About a millisecond, in spells of user mode and of kernel mode. */
static void uneven_work(int step)
{
	if (step / 5 % 2 == 0)
		work_spin(500000);
	else
		for (int i = 0; i < 1000; i++)
			close(open("/", O_RDONLY));
}

static void test_naive_totals_fall(void **state)
{
	uint64_t last[COPIES] = { 0 };
	int fds[COPIES], falls = 0;

	for (int i = 0; i < COPIES; i++)
		fds[i] = naive_open(NAIVE_INSTRUCTIONS, 0, -1, -1);
	for (int step = 0; step < STEPS; step++) {
		uneven_work(step);
		for (int i = 0; i < COPIES; i++) {
			uint64_t total = naive_scale(naive_read(fds[i]));

			falls += total < last[i];
			last[i] = total;
		}
	}
	close_all(fds, COPIES);
	assert_true(falls > 0);
}

static void test_estimates_never_fall(void **state)
{
	struct steady_set *set = must_open(TWELVE_EVENTS, PMU_OPTIONS());
	struct steady_reading readings[COPIES];
	uint64_t last[COPIES] = { 0 };

	steady_start(set);
	for (int step = 0; step < STEPS; step++) {
		uneven_work(step);
		assert_int_equal(steady_read_all(set, readings), 0);
		for (int i = 0; i < COPIES; i++) {
			if (readings[i].status == STEADY_MISSING && !last[i])
				continue;
			assert_true(readings[i].value >= last[i]);
			last[i] = readings[i].value;
		}
	}
	steady_stop(set);
	for (int i = 0; i < COPIES; i++)
		assert_in_range((int)(100 * must_read(set, i, STEADY_ESTIMATED).coverage), 20, 80);
	steady_close(set);
}

static void test_estimate_of_even_work_is_close(void **state)
{
	struct steady_set *set = must_open(TWELVE_EVENTS, PMU_OPTIONS());

	steady_measure(set, spin_for, &(uint64_t){ 25000000 });
	assert_in_range(must_read(set, 0, STEADY_ESTIMATED).value, 49500000, 50500000);
	steady_close(set);
}

static void test_event_that_never_had_a_turn_is_missing(void **state)
{
	struct steady_set *set = must_open(TWELVE_EVENTS, PMU_OPTIONS());
	struct steady_reading reading;
	int missing = 0;

	/* Now and then the kernel rotates its counters within even so short a region. */
	for (int tries = 0; tries < 20 && !missing; tries++) {
		steady_measure(set, spin_for, &(uint64_t){ 100 });
		for (int i = 0; i < COPIES; i++) {
			steady_read_at(set, i, &reading);
			missing += reading.status == STEADY_MISSING;
		}
	}
	assert_true(missing > 0);
	steady_close(set);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_naive_totals_fall),
		cmocka_unit_test(test_estimates_never_fall),
		cmocka_unit_test(test_estimate_of_even_work_is_close),
		cmocka_unit_test(test_event_that_never_had_a_turn_is_missing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
