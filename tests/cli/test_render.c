/* Numbers, text, tables and CSV. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "render/csv.h"
#include "render/stat.h"
#include "render/table.h"

#include <cmocka.h>

static char written[4096];
static FILE *out;

static int open_out(void **state)
{
	memset(written, 0, sizeof(written));
	out = fmemopen(written, sizeof(written), "w");
	return out ? setvbuf(out, NULL, _IONBF, 0) : -1;
}

static int close_out(void **state)
{
	return fclose(out);
}

static void test_digits_are_grouped_in_threes(void **state)
{
	assert_string_equal(text_count(0).text, "0");
	assert_string_equal(text_count(999).text, "999");
	assert_string_equal(text_count(1000).text, "1,000");
	assert_string_equal(text_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
	assert_string_equal(text_decimal(-123456.789, 2).text, "-123,456.79");
	assert_string_equal(text_decimal(1e300, 2).text, "1e+300");
}

static void test_grouping_keeps_the_number(void **state)
{
	uint64_t seed = 1;

	for (int i = 0; i < 10000; i++) {
		uint64_t value, parsed = 0;
		struct short_text grouped;
		size_t length;

		seed = seed * 6364136223846793005U + 1442695040888963407U;
		value = seed >> (i % 64);
		grouped = text_count(value);
		length = strlen(grouped.text);
		for (size_t at = 0; at < length; at++) {
			assert_int_equal(grouped.text[at] == ',', (length - at) % 4 == 0);
			if (grouped.text[at] != ',')
				parsed = parsed * 10 + (grouped.text[at] - '0');
		}
		assert_int_equal(parsed, value);
	}
}

static void test_durations_have_three_figures(void **state)
{
	assert_string_equal(text_duration(999).text, "999 ns");
	assert_string_equal(text_duration(1250).text, "1.25 us");
	assert_string_equal(text_duration(999600).text, "1.00 ms");
	assert_string_equal(text_duration(42500000000).text, "42.5 s");
	assert_string_equal(text_duration(7200000000000).text, "7200 s");
}

static void test_text_cannot_drive_the_terminal(void **state)
{
	text_write(out, "a\033[2J\n\xc2\x9b\xff\xc3\xa9");
	assert_string_equal(written, "a?[2J???\xc3\xa9");
}

static void test_wrapping_indents_and_keeps_long_words(void **state)
{
	text_wrap(out, "one two three unbreakable-word four", 2, 2, 10);
	assert_string_equal(written, "one two\n  three\n  unbreakable-word\n  four\n");
}

static void test_commands_are_quoted_for_a_shell(void **state)
{
	char *command = text_command((char *[]){ "sh", "-c", "echo 'a' $b", "", NULL });

	assert_string_equal(command, "sh -c 'echo '\\''a'\\'' $b' ''");
	free(command);
}

static void test_tables_align_by_columns_on_screen(void **state)
{
	struct table *table = table_new("llrl");

	table_heading(table, "name", "unused", "n", "note");
	table_text(table, "\xe6\x97\xa5\xe6\x9c\xac\xe8\xaa\x9e"); /* three wide characters */
	table_text(table, NULL);
	table_cell(table, "%d", 1);
	table_end_row(table);
	table_text(table, "b");
	table_text(table, "");
	table_cell(table, "%d", 100);
	table_text(table, "x");
	table_finish(table, out, 1, false);
	assert_string_equal(written, " name      n  note\n"
				     " \xe6\x97\xa5\xe6\x9c\xac\xe8\xaa\x9e    1\n"
				     " b       100  x\n");
}

static void test_csv_fields_stay_text(void **state)
{
	struct csv csv = { .out = out };

	csv_text(&csv, "a,\"b\"");
	csv_text(&csv, "=1+1");
	csv_text(&csv, NULL);
	csv_real(&csv, NAN);
	csv_real(&csv, -0.5);
	csv_count(&csv, 7);
	csv_end_row(&csv);
	assert_string_equal(written, "\"a,\"\"b\"\"\",'=1+1,,,-0.5,7\n");
}

static void test_only_a_full_count_looks_like_one_to_a_perf_script(void **state)
{
	struct steady_reading readings[] = {
		{ .event = "a", .value = 7, .coverage = 1, .unit = "" },
		{ .event = "b",
		  .value = 7,
		  .status = STEADY_ESTIMATED,
		  .coverage = 0.999999,
		  .unit = "" },
		{ .event = "c",
		  .value = 7,
		  .status = STEADY_PARTIAL,
		  .coverage = 1,
		  .cause = "forked",
		  .unit = "" },
	};
	struct stat_result result = { .set = steady_open("wall-time", NULL, NULL),
				      .readings = readings,
				      .count = 3,
				      .run_ns = 1000 };

	stat_write_perf(&result, ";", out);
	steady_close(result.set);
	assert_string_equal(written, "7;;a;1000;100.00;;\n"
				     "7;;b;999;99.99;;\n"
				     "<not counted>;;c;0;0.00;;at least 7 (forked)\n");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_out, close_out)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(test_digits_are_grouped_in_threes),
		TEST(test_grouping_keeps_the_number),
		TEST(test_durations_have_three_figures),
		TEST(test_text_cannot_drive_the_terminal),
		TEST(test_wrapping_indents_and_keeps_long_words),
		TEST(test_commands_are_quoted_for_a_shell),
		TEST(test_tables_align_by_columns_on_screen),
		TEST(test_csv_fields_stay_text),
		TEST(test_only_a_full_count_looks_like_one_to_a_perf_script),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
