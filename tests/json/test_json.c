/* Writing and parsing JSON. */
#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "base/utf8.h"
#include "json/tree.h"
#include "json/writer.h"

#include <cmocka.h>

static char written[4096];
static FILE *out;
static struct json_tree tree;

static struct json_writer *begin(enum json_layout layout)
{
	out = fmemopen(written, sizeof(written), "w");
	return json_begin(out, layout);
}

static const char *end(struct json_writer *json)
{
	json_end(json);
	fclose(out);
	return written;
}

static int parse(const char *text, int depth)
{
	json_release(&tree);
	return json_parse(&tree, text, strlen(text), depth);
}

static void test_the_layout_of_lines_and_empty_containers(void **state)
{
	struct json_writer *json = begin(JSON_INDENTED);

	json_texts(json, "none", NULL, 0);
	json_open_list(json, "rows");
	for (int i = 0; i < 2; i++) {
		struct json_writer *line = json_begin_line(json);

		json_count_if(line, "n", i, UINT64_MAX);
		json_open_object(line, "o");
		json_close(line);
		json_end(line);
	}
	json_close(json);
	assert_string_equal(end(json), "{\n  \"none\": [],\n  \"rows\": [\n"
				       "    {\"n\":null,\"o\":{}},\n"
				       "    {\"n\":18446744073709551615,\"o\":{}}\n  ]\n}\n");
}

static void test_reals_stay_reals(void **state)
{
	const double values[] = { 0, 1, -2, 0.1, 1e-9, 1e300, 2.9999999999999996, NAN, INFINITY };
	struct json_writer *json = begin(JSON_ONE_LINE);

	json_open_list(json, "r");
	for (size_t i = 0; i < sizeof(values) / sizeof(*values); i++)
		json_real(json, NULL, values[i]);
	json_close(json);
	assert_string_equal(end(json), "{\"r\":[0.0,1.0,-2.0,0.1,1e-09,1e+300,3.0,null,null]}");
}

static void test_only_utf8_is_valid(void **state)
{
	/* Cut short, overlong, a surrogate, past U+10FFFF, and a stray continuation. */
	const char *const bad[] = { "\xe6\x97", "\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80",
				    "a\x80" };
	struct json_writer *json = begin(JSON_ONE_LINE);

	for (size_t i = 0; i < sizeof(bad) / sizeof(*bad); i++)
		assert_false(utf8_is_valid(bad[i]));
	assert_true(utf8_is_valid("a\xc3\xa9\xe6\x97\xa5\xf4\x8f\xbf\xbf"));
	json_text(json, "\xff", "\xc3\xa9\xc3\n");
	assert_string_equal(end(json), "{\"\xef\xbf\xbd\":\"\xc3\xa9\xef\xbf\xbd\\n\"}");
}

static void test_what_is_written_is_read_back(void **state)
{
	unsigned seed = 1;

	for (int round = 0; round < 5000; round++) {
		struct json_writer *json = begin(round % 2 ? JSON_INDENTED : JSON_ONE_LINE);
		uint64_t count = (uint64_t)rand_r(&seed) << round % 33, found;
		char text[12] = "";

		for (int i = 0; i < round % 12; i++)
			text[i] = (char)(1 + rand_r(&seed) % 0x7f);
		json_text(json, text, text);
		json_count(json, "a longer key than any", count);
		assert_int_equal(parse(end(json), 1), 0);
		assert_string_equal(json_get_text(tree.values.items, text), text);
		assert_true(json_as_count(json_get(tree.values.items, "a longer key than any"),
					  &found));
		assert_int_equal(found, count);
	}
}

static void test_deep_values_are_checked_and_located_but_not_kept(void **state)
{
	const struct json *deep;

	assert_int_equal(parse(" {\"a\": [[1], {\"b\": \"]\"}] , \"c\": true} tail", 1), 0);
	assert_int_equal(tree.values.count, 3);
	assert_int_equal(tree.used, strlen(" {\"a\": [[1], {\"b\": \"]\"}] , \"c\": true}"));
	deep = json_get(tree.values.items, "a");
	assert_int_equal(deep->size, strlen("[[1], {\"b\": \"]\"}]"));
	assert_memory_equal(deep->text, "[[1],", 5);
	assert_null(json_first(deep, JSON_LIST));
	assert_int_equal(parse("{\"a\": [[1,]]}", 1), -EINVAL);
	assert_int_equal(parse("{\"a\": [[1", 1), -ENODATA);
	assert_int_equal(parse("[\"a\\u0000b\"]", 1), -EINVAL);
}

static void test_only_whole_numbers_that_fit_are_counts(void **state)
{
	uint64_t count, found = 0;

	assert_int_equal(parse("[9223372036854775807, 9223372036854775808, 99999999999999999999, "
			       "-1, 1.0, 1e3, \"1\", null, [1]]",
			       2),
			 0);
	json_for_each (item, tree.values.items, JSON_LIST) {
		assert_int_equal(json_as_count(item, &count), item == tree.values.items + 1);
		found += count;
	}
	assert_int_equal(found, INT64_MAX);
}

static void test_a_repeated_key_is_found_at_any_depth(void **state)
{
	assert_int_equal(parse("{\"a\": {\"a\": 1}, \"b\": {\"a\": 1}}", 2), 0);
	assert_null(json_repeated_key(tree.values.items));
	assert_int_equal(parse("{\"a\": [{\"x\": 1, \"y\": 2, \"\\u0078\": 3}], \"b\": 1}", 3), 0);
	assert_string_equal(json_repeated_key(tree.values.items), "x");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_the_layout_of_lines_and_empty_containers),
		cmocka_unit_test(test_reals_stay_reals),
		cmocka_unit_test(test_only_utf8_is_valid),
		cmocka_unit_test(test_what_is_written_is_read_back),
		cmocka_unit_test(test_deep_values_are_checked_and_located_but_not_kept),
		cmocka_unit_test(test_only_whole_numbers_that_fit_are_counts),
		cmocka_unit_test(test_a_repeated_key_is_found_at_any_depth),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
