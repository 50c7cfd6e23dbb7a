/* What is added to Jansson: counts, fractions, users' text, and the faults of files. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "json/document.h"

#include <cmocka.h>

static void assert_written_as(json_t *json, const char *expected)
{
	char *text = json_dumps(json, JSON_COMPACT | JSON_FRACTIONS);

	assert_string_equal(text, expected);
	free(text);
	json_decref(json);
}

/* Return: the cause for which the first @size bytes of @text are refused, or "". */
static const char *refusal(const char *text, size_t size)
{
	static struct steady_error error;
	struct document document = { .path = "file", .text = strndup(text, size), .size = size };
	int ret = document_parse(&document, 0, &error);

	document_release(&document);
	return ret < 0 ? error.cause : "";
}

static void test_every_count_is_written_exactly(void **state)
{
	json_t *list = json_array();

	json_add_count(list, NULL, INT64_MAX);
	json_add_count(list, NULL, (uint64_t)INT64_MAX + 1);
	json_add_count_if(list, NULL, true, UINT64_MAX);
	json_add_count_if(list, NULL, false, 0);
	assert_written_as(list, "[9223372036854775807,\"9223372036854775808\","
				"\"18446744073709551615\",null]");
}

static void test_reals_stay_reals(void **state)
{
	const double values[] = { 0, 1, -2, 0.1, 1e-9, 1e300, 2.9999999999999996, NAN, INFINITY };
	json_t *list = json_array();

	for (size_t i = 0; i < sizeof(values) / sizeof(*values); i++)
		json_add_real(list, NULL, values[i]);
	assert_written_as(list, "[0.0,1.0,-2.0,0.1,1e-9,1e300,3.0,null,null]");
}

static void test_only_utf8_is_valid(void **state)
{
	/* Cut short, overlong, a surrogate, past U+10FFFF, and a stray continuation. */
	const char *const bad[] = { "\xe6\x97", "\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80",
				    "a\x80" };
	json_t *object = json_object();

	for (size_t i = 0; i < sizeof(bad) / sizeof(*bad); i++)
		assert_false(utf8_is_valid(bad[i]));
	assert_true(utf8_is_valid("a\xc3\xa9\xe6\x97\xa5\xf4\x8f\xbf\xbf"));
	json_add_text(object, "\xff", "\xc3\xa9\xc3\n");
	assert_written_as(object, "{\"\xef\xbf\xbd\":\"\xc3\xa9\xef\xbf\xbd\\n\"}");
}

static void test_no_text_is_dropped_and_valid_text_is_unchanged(void **state)
{
	unsigned seed = 1;

	for (int round = 0; round < 20000; round++) {
		json_t *object = json_object(), *plain;
		char text[6] = "";

		for (int i = 0; i < round % 6; i++)
			text[i] = (char)(1 + rand_r(&seed) % 0xff);
		plain = json_string(text); /* NULL unless it is UTF-8 */
		assert_non_null(json_add_text(object, text, text));
		if (plain)
			assert_string_equal(json_text_in(object, text), text);
		json_decref(plain);
		json_decref(object);
	}
}

static void test_only_whole_numbers_that_fit_are_counts(void **state)
{
	json_t *list = json_loads("[9223372036854775807, -1, 1.0, 1e3, \"1\", null, [1]]", 0, NULL);
	const char too_large[] = "{\"format\": 1, \"value\": 9223372036854775808}";
	uint64_t count;

	for (size_t i = 0; i <= json_array_size(list); i++) {
		assert_int_equal(json_to_count(json_array_get(list, i), &count), i == 0);
		assert_int_equal(count, i ? 0 : INT64_MAX);
	}
	json_decref(list);
	assert_string_equal(refusal(too_large, strlen(too_large)), "malformed");
}

static void test_a_file_that_is_cut_anywhere_is_called_truncated(void **state)
{
	const char text[] =
		"{\"format\": 1, \"a\": [true, null, -1.5e3, \"\xe6\x97\xa5\\n\\u0001\"]}";

	for (size_t size = 0; size < strlen(text); size++)
		assert_string_equal(refusal(text, size), "truncated");
	assert_string_equal(refusal(text, strlen(text)), "");
	assert_string_equal(refusal("{\"format\": 1,}", 14), "malformed");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_every_count_is_written_exactly),
		cmocka_unit_test(test_reals_stay_reals),
		cmocka_unit_test(test_only_utf8_is_valid),
		cmocka_unit_test(test_no_text_is_dropped_and_valid_text_is_unchanged),
		cmocka_unit_test(test_only_whole_numbers_that_fit_are_counts),
		cmocka_unit_test(test_a_file_that_is_cut_anywhere_is_called_truncated),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
