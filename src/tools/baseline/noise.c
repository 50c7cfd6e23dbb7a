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
#define MAX_SPREAD 5.0

struct range {
	double least, most;
};

/* Which runs to look at. The first is undisturbed. */
enum runs {
	ALL_RUNS,
	REPEATS,
	AT_USUAL_CLOCK_RATE,
};

static struct range range_of(const struct event_count *count, enum runs which)
{
	struct range range = { INFINITY, 0 };

	for (size_t i = which == REPEATS; i < count->runs.count; i++) {
		if (which == AT_USUAL_CLOCK_RATE && i &&
		    STEADY_DISTURBANCE_KIND(i) == STEADY_DISTURB_CLOCK_RATE)
			continue;
		range.least = fmin(range.least, count->runs.items[i]);
		range.most = fmax(range.most, count->runs.items[i]);
	}
	return range;
}

static double spread_of(struct range range, double base)
{
	return range.most > range.least ? (range.most - range.least) * 100 / (base ?: range.most)
					: 0;
}

bool steady_suite_wants_run(const struct steady_suite *suite)
{
	for (size_t i = 0; i < steady_suite_size(suite); i++) {
		const struct steady_cost *cost = steady_suite_cost(suite, i);
		struct range range;
		double spread;

		if (!cost->measured || !(cost->variations & NOISY_VARIATIONS))
			continue;
		range = range_of(cost_find(cost, INSTRUCTIONS), ALL_RUNS);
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
	struct range repeats = range_of(instructions, REPEATS);
	double first = instructions->runs.items[0], gap = first - repeats.most;

	return gap * 100 > MAX_SPREAD * first && gap > 2 * (repeats.most - repeats.least);
}

static void refuse(struct steady_cost *cost, const struct event_count *instructions)
{
	struct range all = range_of(instructions, ALL_RUNS);
	struct range usual = range_of(instructions, AT_USUAL_CLOCK_RATE);
	double spread = spread_of(all, all.least), calm = spread_of(usual, usual.least);
	bool real = strcmp(cost->conditions[STEADY_TIMING] ?: "", STEADY_TIMING_FIXED) != 0;

	cost->measured = false;
	if (!real && calm <= MAX_SPREAD && 2 * calm < spread &&
	    cost->variations & STEADY_SAW_CLOCKS) {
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
	if (cost->variations & STEADY_SAW_RANDOMNESS)
		error_set_remedy(&cost->error, "it reads random bytes: fix them with --seed N");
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
	struct range range = range_of(count, ALL_RUNS);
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
	struct range range = range_of(instructions, ALL_RUNS);

	if (cost->obstacle || instructions->runs.count < 2)
		return;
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
