/* Saved readings, as a user's program reads them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <errno.h>
#include <steadycount/result.h>
#include <string.h>

static struct steady_result *parse(const char *text, struct steady_error *error)
{
	return steady_result_parse(text, strlen(text), "text", error);
}

static void test_json_gives_its_readings_and_exit_status(void **state)
{
	struct steady_result *result =
		parse("{\"format\": 1, \"command\": \"stat\", \"exit_status\": 3, \"readings\": ["
		      "{\"event\": \"a\", \"value\": 7, \"status\": \"counted\"},"
		      "{\"event\": \"b\", \"status\": \"missing\", \"cause\": \"no-pmu\"}]}",
		      NULL);

	assert_non_null(result);
	assert_string_equal(result->command, "stat");
	assert_int_equal(result->exit_status, 3);
	assert_int_equal(result->count, 2);
	assert_int_equal(result->readings[0].value, 7);
	assert_string_equal(result->readings[1].cause, "no-pmu");
	steady_result_free(result);
}

/* All of 100 ns and a third of 300 ns are half of 400 ns. */
static void test_csv_of_a_watch_gives_its_last_total_and_whole_coverage(void **state)
{
	struct steady_result *result =
		parse("interval,duration_ns,event,value,status,delta_coverage\n"
		      "1,100,a,10,counted,1\n"
		      "2,300,a,40,estimated,0.333333\n",
		      NULL);

	assert_non_null(result);
	assert_string_equal(result->command, "watch");
	assert_int_equal(result->count, 1);
	assert_int_equal(result->readings[0].value, 40);
	assert_int_equal(result->readings[0].status, STEADY_ESTIMATED);
	assert_float_equal(result->readings[0].coverage, 0.5, 1e-6);
	steady_result_free(result);
}

static void test_file_of_a_release_is_loaded(void **state)
{
	struct steady_result *result = steady_result_load(RELEASED "/watch.jsonl", NULL);

	assert_non_null(result);
	assert_string_equal(result->command, "watch");
	assert_int_not_equal(result->count, 0);
	steady_result_free(result);
}

static void test_failure_is_explained(void **state)
{
	struct steady_error error;

	assert_null(steady_result_load(RELEASED "/absent.json", &error));
	assert_int_equal(error.code, ENOENT);
	assert_null(parse("{\"format\": 1, \"readings\": [", &error));
	assert_string_equal(error.cause, "truncated");
	assert_null(parse("", NULL));
	assert_null(parse("event,value,status\na,1,counted\na,2,counted\n", NULL));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_json_gives_its_readings_and_exit_status),
		cmocka_unit_test(test_csv_of_a_watch_gives_its_last_total_and_whole_coverage),
		cmocka_unit_test(test_file_of_a_release_is_loaded),
		cmocka_unit_test(test_failure_is_explained),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
