/* How a block's cost grows with the size of its input. */
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "tools/assert/verdict.h"

#define MIN_SIZES 3
#define MIN_SPAN 4
/* Lower-order terms and steps, such as a table's doubling, move the cost per unit a little. */
#define UNIT_TOLERANCE 1.15
#define SLOPE_TOLERANCE 1.5
#define VISIBLE_SHARE 0.02
/* A vector loop copies about this many bytes for each instruction. */
#define ITERATIONS_PER_INSTRUCTION 16
#define SIZES_SHOWN 12

static const struct {
	const char *name, *unit, *spellings[4];
} orders[] = {
	[STEADY_O_1] = { "O(1)", "call", { "1" } },
	[STEADY_O_LOG_N] = { "O(log n)", "log n", { "logn" } },
	[STEADY_O_N] = { "O(n)", "n", { "n" } },
	[STEADY_O_N_LOG_N] = { "O(n log n)", "n log n", { "nlogn" } },
	[STEADY_O_N_SQUARED] = { "O(n^2)", "n^2", { "n2", "nn", "n\xc2\xb2" } },
};

#define ORDER_COUNT (sizeof(orders) / sizeof(*orders))

struct costs_by_size {
	enum steady_order order;
	const size_t *sizes;
	struct steady_cost *const *costs;
	size_t count;
};

int steady_order_parse(const char *text)
{
	char bare[16];
	size_t length = 0;

	for (; text && *text && length < sizeof(bare) - 1; text++) {
		char lower = (char)tolower((unsigned char)*text);

		if (!strchr(" \t\r\n()^*", lower) && (length || lower != 'o'))
			bare[length++] = lower;
	}
	bare[length] = '\0';
	for (size_t order = 0; order < ORDER_COUNT; order++) {
		for (const char *const *spelling = orders[order].spellings; *spelling; spelling++) {
			if (strcmp(bare, *spelling) == 0)
				return (int)order;
		}
	}
	return -EINVAL;
}

static double units(const struct costs_by_size *series, size_t i)
{
	double n = (double)series->sizes[i], log_n = n > 2 ? log2(n) : 1;
	const double by_order[] = { 1, log_n, n, n * log_n, n * n };

	return by_order[series->order];
}

/* Iterations count too, or a quadratic memmove() would pass for linear. */
static double work(const struct costs_by_size *series, size_t i)
{
	return (double)steady_cost_instructions(series->costs[i]) +
	       (double)steady_cost_rep_iterations(series->costs[i]) / ITERATIONS_PER_INSTRUCTION;
}

static bool unit_cost_rises(const struct costs_by_size *series)
{
	double lowest = INFINITY;

	for (size_t i = 0; i < series->count; i++) {
		double unit_cost = fmax(work(series, i), 1) / units(series, i);

		if (unit_cost > lowest * UNIT_TOLERANCE)
			return true;
		lowest = fmin(lowest, unit_cost);
	}
	return false;
}

static double slope_to(const struct costs_by_size *series, size_t i)
{
	return (work(series, i) - work(series, i - 1)) / (units(series, i) - units(series, i - 1));
}

/*
 * A large fixed cost makes the cost per unit fall even under a quadratic term, but cannot hide a
 * slope that steepens at every step. Slower orders are left out: their slopes are mostly steps.
 */
static bool slope_steepens(const struct costs_by_size *series)
{
	size_t last = series->count - 1;
	double straight;

	if (series->order < STEADY_O_N || slope_to(series, 1) <= 0)
		return false;
	for (size_t i = 2; i <= last; i++) {
		if (slope_to(series, i) <= slope_to(series, i - 1) * UNIT_TOLERANCE)
			return false;
	}
	straight = work(series, 0) + slope_to(series, 1) * (units(series, last) - units(series, 0));
	return slope_to(series, last) > slope_to(series, 1) * SLOPE_TOLERANCE &&
	       work(series, last) > straight * (1 + VISIBLE_SHARE);
}

static bool fits(const struct costs_by_size *series)
{
	return !unit_cost_rises(series) && !slope_steepens(series);
}

static const char *fault_in(const struct costs_by_size *series)
{
	if ((unsigned)series->order >= ORDER_COUNT)
		return "the order is not an enum steady_order";
	if (series->count < MIN_SIZES)
		return "it takes at least three sizes";
	for (size_t i = 0; i < series->count; i++) {
		if (series->sizes[i] <= (i ? series->sizes[i - 1] : 0))
			return "the sizes must be positive, and each above the one before";
	}
	if (series->sizes[series->count - 1] / MIN_SPAN < series->sizes[0])
		return "the largest size must be at least four times the smallest";
	return NULL;
}

static void describe(struct steady_verdict *verdict, const struct costs_by_size *series)
{
	struct steady_cost *largest = series->costs[series->count - 1];
	struct costs_by_size looser = *series;

	while (looser.order < STEADY_O_N_SQUARED && !fits(&looser))
		looser.order++;
	verdict_add(verdict, "expected: growth no faster than %s\n", orders[series->order].name);
	verdict_add(verdict, "actual:   growth %s %s\n", fits(&looser) ? "like" : "faster than",
		    orders[looser.order].name);
	verdict_add_source(verdict, largest);
	verdict_add(verdict, "  %12s  %15s  %15s  %10s%s\n", "n", "instructions", "rep-iterations",
		    "work per ", orders[series->order].unit);
	for (size_t i = 0; i < series->count; i++) {
		if (i + 1 < SIZES_SHOWN || i + 1 == series->count)
			verdict_add(verdict, "  %12s  %15s  %15s  %*.2f\n",
				    digits(series->sizes[i]).text,
				    digits(steady_cost_instructions(series->costs[i])).text,
				    digits(steady_cost_rep_iterations(series->costs[i])).text,
				    10 + (int)strlen(orders[series->order].unit),
				    work(series, i) / units(series, i));
	}
	verdict_add_profile(verdict, largest, "costliest functions at the largest size");
}

bool steady_expect_growth(struct steady_verdict *verdict, enum steady_order order,
			  const size_t *sizes, struct steady_cost *const *costs, size_t count)
{
	const struct costs_by_size series = { order, sizes, costs, count };
	const char *fault = fault_in(&series);
	struct steady_error why;

	if (fault) {
		error_set(&why, EINVAL, "bad-argument", "%s", fault);
		return verdict_undecided(verdict, "cannot judge growth", &why);
	}
	for (size_t i = 0; i < count; i++) {
		if (!verdict_needs(verdict, costs[i]))
			return false;
	}
	if (verdict_begin(verdict, fits(&series) ? STEADY_PASSED : STEADY_FAILED))
		return true;
	describe(verdict, &series);
	return false;
}
