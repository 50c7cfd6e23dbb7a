#include "tools/baseline/suite.h"

#include <errno.h>
#include <string.h>

#include "base/error.h"

struct steady_suite *steady_suite_new(void)
{
	struct steady_suite *suite = calloc(1, sizeof(*suite));

	if (suite && (suite->by_name = json_object()))
		return suite;
	free(suite);
	return NULL;
}

void steady_suite_free(struct steady_suite *suite)
{
	if (!suite)
		return;
	for (size_t i = 0; i < suite->costs.count; i++) {
		free(suite->costs.items[i].name);
		steady_cost_free(suite->costs.items[i].cost);
	}
	free(suite->costs.items);
	json_decref(suite->by_name);
	free(suite);
}

int steady_suite_add(struct steady_suite *suite, const char *name, struct steady_cost *cost)
{
	char *copy = suite && cost ? text_storable(name ?: "") : NULL;
	json_t *indices;

	if (!copy || !array_append(&suite->costs, copy, cost)) {
		free(copy);
		steady_cost_free(cost);
		return -ENOMEM;
	}
	indices = json_object_get(suite->by_name, copy) ?: json_add_list(suite->by_name, copy);
	return json_add_count(indices, NULL, suite->costs.count - 1) ? 0 : -ENOMEM;
}

size_t steady_suite_size(const struct steady_suite *suite)
{
	return suite ? suite->costs.count : 0;
}

const char *steady_suite_name(const struct steady_suite *suite, size_t index)
{
	return index < steady_suite_size(suite) ? suite->costs.items[index].name : NULL;
}

struct steady_cost *steady_suite_cost(const struct steady_suite *suite, size_t index)
{
	return index < steady_suite_size(suite) ? suite->costs.items[index].cost : NULL;
}

static struct steady_cost *cost_of_span(const struct steady_span *span,
					const struct steady_reading *readings, size_t count,
					struct steady_cost *whole)
{
	struct steady_cost *cost = cost_of_readings(readings, count);

	for (int i = 0; cost && i < CONDITION_COUNT; i++) {
		if (steady_cost_set(cost, i, steady_cost_get(whole, i)) < 0) {
			steady_cost_free(cost);
			return NULL;
		}
	}
	if (!cost || steady_cost_error(cost))
		return cost;
	cost->variations = whole->variations & ~STEADY_SAW_BENCHMARKS;
	if (whole->profile)
		cost->profile = steady_profile_in_span(whole->profile, span->name, NULL);
	if (steady_cost_set_iterations(cost, span->iterations) < 0) {
		error_set(&cost->error, ENODATA, "no-iterations",
			  "the span ended with no iterations, so it has no cost for one");
		cost->measured = false;
	}
	return cost;
}

static int add_span(struct steady_suite *suite, const char *span, struct steady_cost *cost)
{
	const char *mark = strrchr(span, ASSERTION_MARK);
	char *name = strndup(span, mark ? (size_t)(mark - span) : strlen(span));
	int ret;

	if (cost && mark) {
		/* A test may have side effects, so it is not run again to learn its noise. */
		cost->variations = 0;
		cost->has_limit = mark[1];
		cost->limit = (double)strtoull(mark + 1, NULL, 10) / ASSERTION_LIMIT_SCALE;
	}
	ret = steady_suite_add(name ? suite : NULL, name, cost);
	free(name);
	return ret;
}

struct steady_suite *steady_suite_of_spans(struct steady_set *set, struct steady_cost *whole)
{
	struct steady_reading *readings = calloc(steady_size(set), sizeof(*readings));
	struct steady_suite *suite = steady_suite_new();
	bool fine = readings && suite && whole;

	for (size_t i = 0; fine && i < steady_span_count(set); i++) {
		struct steady_span span;

		fine = steady_span_read(set, i, &span, readings) == 0 &&
		       add_span(suite, span.name,
				cost_of_span(&span, readings, steady_size(set), whole)) == 0;
	}
	free(readings);
	if (fine)
		return suite;
	steady_suite_free(suite);
	return NULL;
}
