#include <errno.h>
#include <stdio.h>

#include "base/cpus.h"
#include "fuzz/fuzz.h"

static void assert_survives_formatting(const struct cpus *cpus)
{
	static char text[5 * CPUS_MAX];
	size_t small_size = 1 + fuzz_below(12);
	char *small = malloc(small_size);
	struct cpus again;

	assert_int_equal(cpus_parse(cpus_format(cpus, text, sizeof(text)), &again, NULL), 0);
	assert_int_equal(memcmp(cpus, &again, sizeof(again)), 0);
	assert_true(strlen(cpus_format(cpus, small, small_size)) < small_size);
	free(small);
}

static void add_random_range(char *text, bool *expected)
{
	static const char *const spaces[] = { "", "", " ", "\t", "\r\n" };
	int first = fuzz_below(CPUS_MAX - 200), last = first + fuzz_below(2) * fuzz_below(201);
	int stride = 1 + fuzz_below(4);
	char range[64];

	if (first == last)
		snprintf(range, sizeof(range), "%s%d%s", PICK(spaces), first, PICK(spaces));
	else
		snprintf(range, sizeof(range), stride > 1 ? "%d%s-%s%d:%d" : "%d%s-%s%d", first,
			 PICK(spaces), PICK(spaces), last, stride);
	fuzz_append(text, *text ? "," : "");
	fuzz_append(text, range);
	for (int cpu = first; cpu <= last; cpu += stride)
		expected[cpu] = true;
}

static void test_valid_list_names_exactly_its_cpus(void **state)
{
	for (long round = fuzz_start(1000); round > 0; round--) {
		char text[FUZZ_TEXT_SIZE] = "";
		bool expected[CPUS_MAX] = { false };
		struct cpus cpus;
		int count = 0;

		for (int ranges = fuzz_below(6); ranges > 0; ranges--)
			add_random_range(text, expected);
		assert_int_equal(cpus_parse(text, &cpus, NULL), 0);
		for (int cpu = 0; cpu < CPUS_MAX; cpu++) {
			count += expected[cpu];
			if (cpus_has(&cpus, cpu) != expected[cpu])
				fail_msg("CPU %d of '%s'", cpu, text);
		}
		assert_int_equal(cpus_count(&cpus), count);
		assert_survives_formatting(&cpus);
	}
}

static void test_any_text_gives_a_set_or_a_reason(void **state)
{
	static const char *const pieces[] = { "0",    "1",	    "7",  "63", "64", "8191",
					      "8192", "4294967296", ",",  ",",	"-",  "-",
					      ":",    " ",	    "\n", "x" };

	for (long round = fuzz_start(20000); round > 0; round--) {
		char *text = fuzz_jumble(pieces, LENGTH(pieces));
		struct steady_error error;
		struct cpus cpus;

		if (cpus_parse(text, &cpus, &error) == 0) {
			assert_int_equal(text[strspn(text, "0123456789,-: \t\r\n")], '\0');
			assert_survives_formatting(&cpus);
		} else {
			assert_string_equal(error.cause, "bad-cpu-list");
			assert_int_equal(cpus_count(&cpus), 0);
		}
		free(text);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_valid_list_names_exactly_its_cpus),
		cmocka_unit_test(test_any_text_gives_a_set_or_a_reason),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
