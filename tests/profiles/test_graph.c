/* Functions, frames, edges and narrowing, against sums over the stacks that were put in. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <steadycount/profile.h>

#define STACKS 60
#define MAX_DEPTH 7
#define SEEDS 100

/* A frame is a letter. So few of them give much recursion. */
static struct sample {
	char frames[MAX_DEPTH + 1];
	const char *span;
	uint64_t calls, counts[2];
} samples[STACKS];

static const char *const events[] = { "instructions", "allocations" };
static const char *const letters[] = { "a", "b", "c", "d" };

static struct steady_profile *random_profile(unsigned seed)
{
	static const char *const spans[] = { NULL, "parse", "print" };
	struct steady_profile *profile = steady_profile_new_events(events, 2, true);

	for (struct sample *sample = samples; sample < samples + STACKS; sample++) {
		struct steady_frame_name frames[MAX_DEPTH];
		size_t depth = 1 + rand_r(&seed) % MAX_DEPTH;

		*sample = (struct sample){ .span = spans[rand_r(&seed) % 3] };
		sample->calls = rand_r(&seed) % 9;
		sample->counts[0] = rand_r(&seed);
		sample->counts[1] = rand_r(&seed) % 5;
		for (size_t i = 0; i < depth; i++) {
			frames[i] = (struct steady_frame_name){ letters[rand_r(&seed) % 4], "app",
								false };
			sample->frames[i] = *frames[i].name;
		}
		assert_int_equal(steady_profile_add_stack(profile, sample->span, frames, depth,
							  sample->calls, sample->counts),
				 0);
	}
	return profile;
}

struct sums {
	uint64_t calls, self, inclusive;
};

/* Over the stacks in @span, or in any if it is NULL, that end with or hold @part. */
static struct sums sums_of(const char *part, const char *span, size_t event)
{
	struct sums sums = { 0 };

	for (const struct sample *sample = samples; sample < samples + STACKS; sample++) {
		if (!strstr(sample->frames, part) ||
		    (span && strcmp(sample->span ?: "", span) != 0))
			continue;
		sums.inclusive += sample->counts[event];
		if (strcmp(strchr(sample->frames, 0) - strlen(part), part) == 0) {
			sums.self += sample->counts[event];
			sums.calls += sample->calls;
		}
	}
	return sums;
}

static void test_functions_and_edges_count_recursion_once(void **state)
{
	for (unsigned seed = 0; seed < SEEDS; seed++) {
		struct steady_profile *profile = random_profile(seed);
		const struct steady_function *function;
		const struct steady_edge *edge;
		size_t event = seed % 2;

		assert_int_equal(steady_profile_function_count(profile), 4);
		for (size_t i = 0; (function = steady_profile_function(profile, i)); i++) {
			struct sums sums = sums_of(function->name, NULL, event);

			assert_int_equal(function->calls, sums.calls);
			assert_int_equal(function->self[event], sums.self);
			assert_int_equal(function->inclusive[event], sums.inclusive);
			assert_true(!i || steady_profile_function(profile, i - 1)->self[0] >=
						  function->self[0]);
		}
		assert_true(steady_profile_edge_count(profile) > 12);
		for (size_t i = 0; (edge = steady_profile_edge(profile, i)); i++) {
			char pair[] = { *edge->caller->name, *edge->callee->name, 0 };

			assert_int_equal(edge->calls, sums_of(pair, NULL, event).calls);
			assert_int_equal(edge->inclusive[event],
					 sums_of(pair, NULL, event).inclusive);
		}
		steady_profile_free(profile);
	}
}

static void test_frames_come_depth_first_and_hold_what_lies_below(void **state)
{
	for (unsigned seed = 0; seed < SEEDS; seed++) {
		struct steady_profile *profile = random_profile(seed);
		char path[MAX_DEPTH + 1] = "", before[MAX_DEPTH + 1] = "";
		const struct steady_frame *frame;

		for (size_t i = 0; (frame = steady_profile_frame(profile, i)); i++) {
			uint64_t below = 0;

			memcpy(path + frame->depth, frame->function->name, 2);
			assert_true(strcmp(before, path) < 0);
			memcpy(before, path, sizeof(path));
			for (const struct sample *next = samples; next < samples + STACKS; next++)
				below += strncmp(next->frames, path, strlen(path))
						 ? 0
						 : next->counts[0];
			assert_int_equal(frame->inclusive[0], below);
		}
		assert_true(before[0]);
		steady_profile_free(profile);
	}
}

static void test_narrowing_by_span_and_function_works_in_either_order(void **state)
{
	for (unsigned seed = 0; seed < SEEDS; seed++) {
		struct steady_profile *whole = random_profile(seed);
		struct steady_profile *span = steady_profile_in_span(whole, "parse", NULL);
		struct steady_profile *only = steady_profile_only(whole, "b", NULL);
		struct steady_profile *both[] = { steady_profile_only(span, "b", NULL),
						  steady_profile_in_span(only, "parse", NULL) };

		steady_profile_free(whole);
		assert_int_equal(steady_profile_total(span), sums_of("", "parse", 0).inclusive);
		assert_int_equal(steady_profile_total(only), sums_of("b", NULL, 0).inclusive);
		assert_int_equal(steady_profile_frame(only, 0)->inclusive[0],
				 steady_profile_total(only));
		for (int i = 0; i < 2; i++) {
			assert_int_equal(steady_profile_totals(both[i])[1],
					 sums_of("b", "parse", 1).inclusive);
			steady_profile_free(both[i]);
		}
		steady_profile_free(span);
		steady_profile_free(only);
	}
}

static void test_narrowing_says_why_it_cannot_be_trusted(void **state)
{
	const struct steady_frame_name lost[] = { { STEADY_UNKNOWN_CALLER, "[unattributed]",
						    false } };
	struct steady_profile *profile = random_profile(0), *flat = steady_profile_new(), *only;
	struct steady_error error;

	assert_null(steady_profile_in_span(profile, "pars", &error));
	assert_string_equal(error.cause, "no-span");
	assert_null(steady_profile_only(flat, "a", &error));
	assert_string_equal(error.cause, "no-stacks");
	only = steady_profile_only(profile, "a", NULL);
	assert_int_equal(steady_profile_check_complete(only, &error), 0);
	steady_profile_free(only);
	steady_profile_add_stack(profile, NULL, lost, 1, 0, (uint64_t[]){ 5, 0 });
	only = steady_profile_only(profile, "a", NULL);
	assert_int_equal(steady_profile_check_complete(only, &error), -ENODATA);
	steady_profile_free(only);
	steady_profile_free(profile);
	steady_profile_free(flat);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_functions_and_edges_count_recursion_once),
		cmocka_unit_test(test_frames_come_depth_first_and_hold_what_lies_below),
		cmocka_unit_test(test_narrowing_by_span_and_function_works_in_either_order),
		cmocka_unit_test(test_narrowing_says_why_it_cannot_be_trusted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
