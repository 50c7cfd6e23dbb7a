/* Learning how far the counts of a suite move between runs that differ only by chance. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "tools/baseline/suite.h"

#define ROUND STEADY_DISTURB_CLOCK_RATE /* runs: one with each kind of disturbance */
#define MAX_ROUNDS 2
/* In percent. */
#define SECOND_ROUND_SPREAD 0.25 /* from here, one round is too few to trust */

struct count_range {
	double least, most;
};

/* Which runs to leave out: those with one enum steady_disturbance, or: */
enum {
	NO_RUNS = -1,
	FIRST_RUN,
};

static bool is_left_out(size_t run, int left_out)
{
	return (run ? (int)STEADY_DISTURBANCE_KIND(run) : FIRST_RUN) == left_out;
}

static struct count_range range_of(const struct event_count *count, int left_out)
{
	struct count_range range = { INFINITY, 0 };

	for (size_t i = 0; i < count->runs.count; i++) {
		if (!is_left_out(i, left_out)) {
			range.least = fmin(range.least, count->runs.items[i]);
			range.most = fmax(range.most, count->runs.items[i]);
		}
	}
	return range;
}

static double spread_of(struct count_range range, double base)
{
	return range.most > range.least ? (range.most - range.least) * 100 / (base ?: range.most)
					: 0;
}

bool steady_suite_wants_run(const struct steady_suite *suite)
{
	for (size_t i = 0; i < steady_suite_size(suite); i++) {
		const struct steady_cost *cost = steady_suite_cost(suite, i);
		struct count_range range;
		double spread;

		if (!cost->measured || !(cost->variations & NOISY_VARIATIONS))
			continue;
		range = range_of(cost_find(cost, INSTRUCTIONS), NO_RUNS);
		spread = spread_of(range, range.least);
		if (suite->repeats < ROUND ||
		    (suite->repeats < MAX_ROUNDS * ROUND &&
		     (suite->repeats > ROUND ||
		      (spread > SECOND_ROUND_SPREAD && spread <= MAX_SPREAD))))
			return true;
	}
	return false;
}

static void set_obstacle(struct steady_cost *cost, const char *obstacle)
{
	if (!cost->obstacle)
		cost->obstacle = strdup(obstacle);
}

static bool add_run(struct steady_cost *cost, const struct steady_cost *repeat)
{
	bool fine = true;

	if (steady_cost_error(repeat)) {
		set_obstacle(cost, "a later run did not count it");
		return cost->obstacle;
	}
	for (size_t i = 0; fine && i < cost->events.count; i++) {
		struct event_count *count = &cost->events.items[i];
		const struct event_count *again = cost_counted(repeat, count->event);

		if (!count->runs.count)
			fine = array_append(&count->runs, cost_per_iteration(cost, count));
		if (fine && again)
			fine = array_append(&count->runs, cost_per_iteration(repeat, again));
	}
	return fine;
}

int steady_suite_add_run(struct steady_suite *suite, const struct steady_suite *repeat)
{
	for (size_t i = 0; i < suite->costs.count; i++) {
		const json_t *index =
			json_array_get(suite_find(repeat, suite->costs.items[i].name), 0);

		if (!add_run(suite->costs.items[i].cost,
			     index ? steady_suite_cost(repeat, json_integer_value(index)) : NULL))
			return -ENOMEM;
	}
	suite->repeats++;
	return 0;
}

/* The repeats agree with each other, and all did far less than the first run: as `make` would. */
static bool found_work_done(const struct event_count *instructions)
{
	struct count_range repeats = range_of(instructions, FIRST_RUN);
	double first = instructions->runs.items[0], gap = first - repeats.most;

	return gap * 100 > MAX_SPREAD * first && gap > 2 * (repeats.most - repeats.least);
}

/* Whether the runs with the disturbance @kind alone make the spread too wide. */
static bool is_cause(const struct event_count *instructions, enum steady_disturbance kind)
{
	struct count_range all = range_of(instructions, NO_RUNS),
			   rest = range_of(instructions, kind);
	double spread = spread_of(all, all.least), calm = spread_of(rest, rest.least);

	return spread > MAX_SPREAD && calm <= MAX_SPREAD && 2 * calm < spread;
}

/* A user who gives a seed has chosen to judge the program on those bytes alone. */
static void keep_to_seed(struct steady_cost *cost)
{
	if (!cost->conditions[STEADY_SEED] ||
	    !is_cause(cost_find(cost, INSTRUCTIONS), STEADY_DISTURB_RANDOM_BYTES))
		return;
	for (size_t i = 0; i < cost->events.count; i++) {
		struct event_count *count = &cost->events.items[i];

		for (size_t run = 1; run < count->runs.count; run++) {
			if (is_left_out(run, STEADY_DISTURB_RANDOM_BYTES))
				count->runs.items[run] = count->runs.items[0];
		}
	}
}

static void refuse(struct steady_cost *cost, const struct event_count *instructions)
{
	struct count_range all = range_of(instructions, NO_RUNS);
	double spread = spread_of(all, all.least);
	bool real = strcmp(cost->conditions[STEADY_TIMING] ?: "", STEADY_TIMING_FIXED) != 0;
	bool by_chance = cost->variations & STEADY_SAW_RANDOMNESS;

	cost->measured = false;
	if (!real && cost->variations & STEADY_SAW_CLOCKS &&
	    is_cause(instructions, STEADY_DISTURB_CLOCK_RATE)) {
		error_set(
			&cost->error, ENODATA, "self-timed",
			"its work follows the clock: at another clock rate it took %.1f%% more or "
			"fewer instructions, so its total says nothing of its speed",
			spread);
		error_set_remedy(&cost->error, "give it a fixed number of iterations, or name its "
					       "work with STEADY_BEGIN() and STEADY_END_N()");
		return;
	}
	error_set(&cost->error, ENODATA, "too-noisy",
		  "its instructions spread by %.1f%% in %zu runs, and a gate needs %g%% or less",
		  spread, instructions->runs.count, MAX_SPREAD);
	if (by_chance || is_cause(instructions, STEADY_DISTURB_RANDOM_BYTES))
		error_set_remedy(&cost->error,
				 "it reads random bytes or hash seeds: fix them with --seed N");
	else if (real && cost->conditions[STEADY_TIMING])
		error_set_remedy(&cost->error, "leave out --real-timing");
	else
		error_set_remedy(
			&cost->error,
			"give it more work, so that chance evens out; narrow the count with "
			"--only FUNCTION or a span; or reset what it changes with --prepare");
}

static int by_value(const void *left, const void *right)
{
	return COMPARE(*(const double *)left, *(const double *)right);
}

static void take_median(struct steady_cost *cost, struct event_count *count)
{
	struct count_range range = range_of(count, NO_RUNS);
	double median;

	if (count->fault || !count->runs.count)
		return;
	array_sort(&count->runs, by_value);
	median = count->runs.items[count->runs.count / 2];
	count->value = llround(median * (double)cost->iterations);
	count->spread =
		ceil(100 * spread_of(range, fmax(median, cost_least_base(cost, count->event)))) /
		100;
}

static void end_runs(struct steady_cost *cost)
{
	const struct event_count *instructions = cost_find(cost, INSTRUCTIONS);
	struct count_range range;

	if (cost->obstacle || instructions->runs.count < 2)
		return;
	keep_to_seed(cost);
	range = range_of(instructions, NO_RUNS);
	if (found_work_done(instructions)) {
		set_obstacle(cost, "the later runs found their work already done");
	} else if (spread_of(range, range.least) > MAX_SPREAD) {
		refuse(cost, instructions);
	} else {
		cost->runs = instructions->runs.count;
		for (size_t i = 0; i < cost->events.count; i++)
			take_median(cost, &cost->events.items[i]);
	}
}

void steady_suite_end_runs(struct steady_suite *suite, const char *obstacle)
{
	for (size_t i = 0; i < steady_suite_size(suite); i++) {
		struct steady_cost *cost = steady_suite_cost(suite, i);

		if (cost->measured && obstacle)
			set_obstacle(cost, obstacle);
		if (cost->measured)
			end_runs(cost);
	}
}
