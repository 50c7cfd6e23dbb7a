#include <ctype.h>
#include <errno.h>

#include "events/metrics.h"
#include "fuzz/fuzz.h"
#include "sim/sim.h"

static const char *const machines[] = { "haswell", "alder-lake", "zen", "no-pmu" };

static void assert_same_event(const struct event *a, const struct event *b)
{
	assert_ptr_equal(a->id, b->id);
	assert_int_equal(a->modes, b->modes);
	assert_int_equal(a->group, b->group);
	assert_int_equal(a->term_count, b->term_count);
	for (int term = 0; term < a->term_count; term++) {
		for (int pmu = 0; pmu < PMUS_MAX_CORE; pmu++) {
			assert_int_equal(a->terms[term].codes[pmu].type,
					 b->terms[term].codes[pmu].type);
			assert_int_equal(a->terms[term].codes[pmu].config,
					 b->terms[term].codes[pmu].config);
		}
	}
}

static void add_random_events(char *text)
{
	static const char *const names[] = {
		"cycles",
		"instructions",
		"cs",
		"LLC-load-misses",
		"PAPI_LST_INS",
		"r1a8",
		"calls",
		"wall-time",
		"l1d-misses",
		"cpu/event=0xc4,umask=1/",
		"cpu_atom/cycles/",
	};
	static const char *const modifiers[] = { "", "", ":u", ":k", ":uk", ":D" };
	bool group = !fuzz_below(3);

	fuzz_append(text, *text ? "," : "");
	fuzz_append(text, group ? "{" : "");
	for (int left = fuzz_below(3); left >= 0; left--) {
		fuzz_append(text, PICK(names));
		fuzz_append(text, PICK(modifiers));
		fuzz_append(text, left ? "," : "");
	}
	fuzz_append(text, group ? "}" : "");
	fuzz_append(text, group ? PICK(modifiers) : "");
}

static void write_carelessly(const char *clean, char *text)
{
	for (; *clean; clean++) {
		char letter[2] = { (char)(fuzz_below(2) ? toupper(*clean) : tolower(*clean)) };
		bool spaced = strchr(",:/={}", *clean);

		fuzz_append(text, spaced && fuzz_below(2) ? " " : "");
		fuzz_append(text, letter);
		fuzz_append(text, spaced && fuzz_below(2) ? "\t" : "");
	}
}

static void test_careless_list_means_what_the_clean_one_does(void **state)
{
	for (long round = fuzz_start(2000); round > 0; round--) {
		char clean[FUZZ_TEXT_SIZE] = "", careless[FUZZ_TEXT_SIZE] = "";
		struct event_list expected, actual;
		struct steady_error error;

		sim_boot(PICK(machines));
		for (int parts = fuzz_below(3); parts >= 0; parts--)
			add_random_events(clean);
		write_carelessly(clean, careless);
		assert_int_equal(event_list_parse(clean, &expected, NULL), 0);
		if (event_list_parse(careless, &actual, &error))
			fail_msg("%s", error.message);
		assert_int_equal(actual.count, expected.count);
		for (int i = 0; i < actual.count; i++)
			assert_same_event(&actual.events[i], &expected.events[i]);
		event_list_free(&expected);
		event_list_free(&actual);
	}
}

static void assert_usable(const struct event_list *list)
{
	struct metric_match matches[EVENTS_MAX];
	char meaning[32];

	assert_in_range(list->count, 1, EVENTS_MAX);
	assert_in_range(metrics_match(list, matches), 0, list->count);
	for (int i = 0; i < list->count; i++) {
		const struct event *event = &list->events[i];

		assert_in_range(strlen(event->name), 1, EVENT_NAME_MAX);
		assert_in_range(event_list_find(list, event->name), 0, i);
		assert_true(event->term_count || event->kind == EVENT_WALL_TIME ||
			    (event->cause && event->detail && event->remedy));
		assert_true(strlen(event_meaning(event, meaning, sizeof(meaning))) <
			    sizeof(meaning));
	}
}

static void test_any_text_gives_a_list_or_a_reason(void **state)
{
	static const char *const pieces[] = {
		"cycles,",   "cs",	  "cpu/",
		"cpu_atom/", "software/", "/",
		"/,",	     "{",	  "}",
		"{cs,",	     "cs}",	  ",",
		":",	     ":u",	  "::",
		" ",	     "event=1",	  "umask=",
		"config",    "name=",	  "'",
		"0xff",	     "=",	  "r",
		"r1a8",	     "LLC",	  "-load",
		"-",	     "mem-loads", "PAPI_BR_UCN",
		"..",	     "%s%n",	  "L1D:REPLACEMENT",
		"perf::",
	};
	int accepted = 0;

	for (long round = fuzz_start(2000); round > 0; round--) {
		char *text = fuzz_jumble(pieces, LENGTH(pieces));
		struct steady_error error;
		struct event_list list;

		sim_boot(PICK(machines));
		if (event_list_parse(text, &list, &error) == 0) {
			assert_usable(&list);
			accepted++;
		} else {
			assert_int_equal(error.code, EINVAL);
			assert_true(*error.message && *error.remedy && !list.events);
		}
		event_list_free(&list);
		free(text);
	}
	assert_true(accepted > 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_careless_list_means_what_the_clean_one_does),
		cmocka_unit_test(test_any_text_gives_a_list_or_a_reason),
	};

	setenv("LIBPFM_FORCE_PMU", "hsw", 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
