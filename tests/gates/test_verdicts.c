/* The judgements behind the assertions, on costs that are made up. */
#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>
#include <steadycount/test.h>

#define SIZES 4
#define OWNED __attribute__((cleanup(steady_cost_cleanup)))
#define assert_mentions(text) assert_non_null(strstr(verdict.message, text))

static struct steady_verdict verdict;

static struct steady_cost *cost_in(const char *function, uint64_t instructions)
{
	const struct steady_profile_row row = { function, "/opt/app", NULL, 0, instructions };
	struct steady_cost *cost = steady_cost_new(instructions, 0);

	assert_int_equal(steady_cost_set_functions(cost, &row, 1), 0);
	return cost;
}

static void test_budget_is_inclusive_and_failure_says_everything(void **state)
{
	OWNED struct steady_cost *cost = cost_in("parse", 12345);

	assert_true(steady_expect_at_most(&verdict, cost, 12345));
	assert_string_equal(verdict.message, "");
	assert_false(steady_expect_at_most(&verdict, cost, 12344));
	assert_int_equal(verdict.outcome, STEADY_FAILED);
	assert_mentions("expected: at most 12,344");
	assert_mentions("actual:   12,345");
	assert_mentions("source:   translator");
	assert_mentions("parse  (app)");
	assert_false(steady_expect_at_most(&verdict, cost, steady_cost_instructions(cost) - 20000));
	assert_mentions("the budget is negative: -7655");
}

static void test_cheaper_is_strict(void **state)
{
	OWNED struct steady_cost *low = cost_in("low", 10), *high = cost_in("high", 11);

	assert_true(steady_expect_cheaper(&verdict, low, high));
	assert_false(steady_expect_cheaper(&verdict, low, low));
	assert_false(steady_expect_cheaper(&verdict, high, low));
	assert_mentions("high");
}

static void test_what_was_not_measured_never_passes(void **state)
{
	OWNED struct steady_cost *none = steady_cost_of(NULL), *some = cost_in("f", 5);
	const size_t sizes[] = { 1, 2, 4 };

	assert_false(steady_expect_at_most(&verdict, none, UINT64_MAX));
	assert_int_equal(verdict.outcome, STEADY_UNDECIDED);
	assert_false(steady_expect_at_most(&verdict, NULL, UINT64_MAX));
	assert_false(steady_expect_cheaper(&verdict, none, some));
	assert_false(steady_expect_growth(&verdict, STEADY_O_N, sizes,
					  (struct steady_cost *[]){ some, some, none }, 3));
	assert_false(steady_expect_baseline_file(&verdict, "unused.json", "f", none, 1));
	assert_mentions("could not measure");
}

static double units(enum steady_order order, double n)
{
	return (double[]){ 1, log2(n), n, n * log2(n), n * n }[order];
}

static bool passes(enum steady_order claimed, enum steady_order real, double fixed, double each,
		   bool as_iterations)
{
	static const size_t sizes[SIZES] = { 100, 400, 1600, 6400 };
	struct steady_cost *costs[SIZES];
	bool passed;

	for (int i = 0; i < SIZES; i++) {
		uint64_t varying = (uint64_t)(each * units(real, (double)sizes[i]));

		costs[i] = as_iterations ? steady_cost_new((uint64_t)fixed, varying)
					 : steady_cost_new((uint64_t)fixed + varying, 0);
	}
	passed = steady_expect_growth(&verdict, claimed, sizes, costs, SIZES);
	for (int i = 0; i < SIZES; i++)
		steady_cost_free(costs[i]);
	return passed;
}

static void test_each_order_passes_itself_and_fails_all_lower_ones(void **state)
{
	unsigned seed = 1;

	for (int round = 0; round < 200; round++) {
		double each = 5 + rand_r(&seed) % 500, fixed = each * (rand_r(&seed) % 5);

		for (int real = STEADY_O_1; real <= STEADY_O_N_SQUARED; real++) {
			for (int claimed = STEADY_O_1; claimed <= STEADY_O_N_SQUARED; claimed++)
				assert_int_equal(passes(claimed, real, fixed, each, false),
						 claimed >= real);
		}
	}
}

static void test_a_large_fixed_cost_hides_no_quadratic(void **state)
{
	assert_true(passes(STEADY_O_N, STEADY_O_N, 5e8, 1, false));
	assert_false(passes(STEADY_O_N, STEADY_O_N_SQUARED, 5e8, 1, false));
	assert_mentions("growth like O(n^2)");
}

static void test_quadratic_copying_is_not_linear(void **state)
{
	assert_false(passes(STEADY_O_N, STEADY_O_N_SQUARED, 100, 1, true));
}

static void test_useless_sizes_are_refused(void **state)
{
	static const size_t sizes[][3] = { { 1, 2, 3 }, { 4, 1, 16 }, { 0, 1, 4 }, { 1, 1, 4 } };
	OWNED struct steady_cost *cost = cost_in("f", 5);
	struct steady_cost *costs[] = { cost, cost, cost };

	for (size_t i = 0; i < sizeof(sizes) / sizeof(*sizes); i++) {
		assert_false(steady_expect_growth(&verdict, STEADY_O_N, sizes[i], costs, 3));
		assert_int_equal(verdict.outcome, STEADY_UNDECIDED);
	}
	assert_false(steady_expect_growth(&verdict, STEADY_O_N, (size_t[]){ 1, 9 }, costs, 2));
	assert_true(
		steady_expect_growth(&verdict, STEADY_O_LOG_N, (size_t[]){ 1, 2, 4 }, costs, 3));
}

static void test_orders_are_read_as_people_write_them(void **state)
{
	assert_int_equal(steady_order_parse("O(1)"), STEADY_O_1);
	assert_int_equal(steady_order_parse(" o(LOG N) "), STEADY_O_LOG_N);
	assert_int_equal(steady_order_parse("n"), STEADY_O_N);
	assert_int_equal(steady_order_parse("O(n*log(n))"), STEADY_O_N_LOG_N);
	assert_int_equal(steady_order_parse("n**2"), STEADY_O_N_SQUARED);
	assert_int_equal(steady_order_parse("O(n^3)"), -EINVAL);
	assert_int_equal(steady_order_parse("2^n"), -EINVAL);
	assert_int_equal(steady_order_parse(NULL), -EINVAL);
}

static void test_overhead_leaves_the_rows_adding_up(void **state)
{
	const struct steady_profile_row both[] = { { "work", "a", NULL, 0, 90 },
						   { "f", "/opt/app", NULL, 0, 10 } };
	OWNED struct steady_cost *cost = steady_cost_new(100, 0), *overhead = cost_in("f", 10);
	const struct steady_profile_row *rows;
	size_t count;

	steady_cost_set_functions(cost, both, 2);
	steady_cost_subtract(cost, overhead);
	assert_int_equal(steady_cost_functions(cost, &rows, &count), 0);
	assert_int_equal(steady_cost_instructions(cost), 90);
	assert_int_equal(count, 1);
	assert_int_equal(rows[0].instructions, 90);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_budget_is_inclusive_and_failure_says_everything),
		cmocka_unit_test(test_cheaper_is_strict),
		cmocka_unit_test(test_what_was_not_measured_never_passes),
		cmocka_unit_test(test_each_order_passes_itself_and_fails_all_lower_ones),
		cmocka_unit_test(test_a_large_fixed_cost_hides_no_quadratic),
		cmocka_unit_test(test_quadratic_copying_is_not_linear),
		cmocka_unit_test(test_useless_sizes_are_refused),
		cmocka_unit_test(test_orders_are_read_as_people_write_them),
		cmocka_unit_test(test_overhead_leaves_the_rows_adding_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
