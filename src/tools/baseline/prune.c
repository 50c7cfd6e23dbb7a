/* Cutting a summary down to what is worth keeping in a file, and checking one that was read. */
#include <math.h>
#include <string.h>

#include "tools/baseline/summary.h"

#define MAX_COLUMNS 16

static const struct extent {
	size_t functions;
	double least_share; /* a function below this share of every event is left out */
} for_baselines = { 40, BASELINE_LEAST_SHARE }, for_results = { 1000, 0.00001 };

struct candidate {
	const char *name, *object;
	const json_t *self;
	double share;
};

struct pruner {
	const json_t *summary;
	const struct extent *extent;
	json_t *pruned;
	size_t columns[MAX_COLUMNS], width; /* the places of the columns that are kept */
	double totals[MAX_COLUMNS];
	ARRAY(struct candidate) functions;
	json_t *kept; /* their names */
	bool failed;
};

/* These are the events that a gate may have to find a culprit for. */
static bool is_kept_by_function(const struct pruner *pruner, const struct event_count *count)
{
	static const char *const usual[] = { REP_ITERATIONS, MODEL_CYCLES, "allocations" };

	for (size_t i = 0; i < sizeof(usual) / sizeof(*usual); i++) {
		if (event_is(count->event, usual[i]))
			return true;
	}
	if (pruner->extent == &for_results)
		return strncmp(count->event, CYCLE_CAUSE_PREFIX, strlen(CYCLE_CAUSE_PREFIX)) != 0;
	return count->named || event_is(count->event, INSTRUCTIONS);
}

static void choose_columns(struct pruner *pruner, const struct steady_cost *cost)
{
	json_t *names = json_object_get(pruner->pruned, "columns");

	pruner->failed |= !json_add_text(names, NULL, "calls");
	pruner->width = 1;
	for (size_t i = 0; i < cost->events.count && pruner->width < MAX_COLUMNS; i++) {
		const struct event_count *count = &cost->events.items[i];
		size_t column = summary_column(pruner->summary, count->event);

		if (!column || count->fault || !is_kept_by_function(pruner, count))
			continue;
		pruner->failed |= !json_add_text(names, NULL, count->event);
		pruner->totals[pruner->width] =
			fmax((double)count->value,
			     cost_least_base(cost, count->event) * (double)cost->iterations);
		pruner->columns[pruner->width++] = column;
	}
}

static double share_of(const struct pruner *pruner, const json_t *list)
{
	double share = 0;

	for (size_t i = 1; i < pruner->width; i++)
		share = fmax(share, (double)summary_count(list, pruner->columns[i]) /
					    fmax(pruner->totals[i], 1));
	return share;
}

static json_t *calls_of(const struct pruner *pruner, const char *name)
{
	return json_object_get(json_object_get(pruner->summary, "calls"), name);
}

static int by_share(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return COMPARE(b->share, a->share) ?: strcmp(a->name, b->name);
}

/* Own cost counts for most, or a deep chain of wrappers would push out the functions that work. */
static void rank_functions(struct pruner *pruner)
{
	const char *object, *name, *callee;
	json_t *functions, *self, *call;

	json_object_foreach(json_object_get(pruner->summary, "self"), object, functions)
	{
		json_object_foreach(functions, name, self)
		{
			double own = share_of(pruner, self), called = 0;

			json_object_foreach(calls_of(pruner, name), callee, call) called +=
				share_of(pruner, call);
			pruner->failed |= !array_append(&pruner->functions, name, object, self,
							own + called < pruner->extent->least_share
								? 0
								: own + fmin(called, 1) / 10);
		}
	}
	array_sort(&pruner->functions, by_share);
}

static void copy_list(struct pruner *pruner, const char *part, const char *group, const char *key,
		      const json_t *from)
{
	json_t *list =
		summary_list(json_object_get(pruner->pruned, part), group, key, pruner->width);

	pruner->failed |= !list;
	for (size_t i = 0; i < pruner->width; i++)
		summary_add(list, i, summary_count(from, pruner->columns[i]));
}

static void keep_functions(struct pruner *pruner)
{
	size_t instructions = summary_column(pruner->summary, INSTRUCTIONS);
	const json_t *symbols = json_object_get(pruner->summary, "symbols");
	uint64_t unlisted;

	json_to_count(json_object_get(pruner->summary, "unlisted"), &unlisted);
	for (size_t i = 0; i < pruner->functions.count; i++) {
		const struct candidate *function = &pruner->functions.items[i];

		if (i < pruner->extent->functions && function->share > 0) {
			copy_list(pruner, "self", function->object, function->name, function->self);
			pruner->failed |= !json_add_flag(pruner->kept, function->name, true);
			json_add_text(json_object_get(pruner->pruned, "symbols"), function->object,
				      json_text_in(symbols, function->object) ?: SYMBOLS_NAMES);
		} else if (summary_count(function->self, instructions) > unlisted) {
			unlisted = summary_count(function->self, instructions);
		}
	}
	pruner->failed |= !json_add_count(pruner->pruned, "unlisted", unlisted);
}

static void keep_calls(struct pruner *pruner)
{
	const char *caller, *callee;
	json_t *mark, *call;

	json_object_foreach(pruner->kept, caller, mark)
	{
		json_object_foreach(calls_of(pruner, caller), callee, call)
		{
			bool kept = json_object_get(pruner->kept, callee);

			copy_list(pruner, "calls", caller, kept ? callee : OTHER_CALLS, call);
		}
	}
}

json_t *summary_pruned(const json_t *summary, const struct steady_cost *cost, bool for_baseline)
{
	struct pruner pruner = {
		.summary = summary,
		.extent = for_baseline ? &for_baselines : &for_results,
		.pruned = json_pack("{s[] s{} s{} s{}}", "columns", "self", "calls", "symbols"),
		.kept = json_object(),
	};

	choose_columns(&pruner, cost);
	rank_functions(&pruner);
	keep_functions(&pruner);
	keep_calls(&pruner);
	free(pruner.functions.items);
	json_decref(pruner.kept);
	if (!pruner.failed)
		return pruner.pruned;
	json_decref(pruner.pruned);
	return NULL;
}

static bool is_list_of_counts(const json_t *list, size_t width)
{
	bool valid = json_array_size(list) == width;
	uint64_t count;

	for (size_t i = 0; valid && i < width; i++)
		valid = json_to_count(json_array_get(list, i), &count);
	return valid;
}

static bool is_groups_of_lists(json_t *groups, size_t width)
{
	bool valid = json_is_object(groups);
	const char *group, *key;
	json_t *members, *list;

	json_object_foreach(groups, group, members)
	{
		valid &= json_is_object(members);
		json_object_foreach(members, key, list) valid &= is_list_of_counts(list, width);
	}
	return valid;
}

bool summary_is_valid(const json_t *summary)
{
	const json_t *columns = json_object_get(summary, "columns");
	size_t width = json_array_size(columns);

	for (size_t i = 0; i < width; i++) {
		if (!json_is_string(json_array_get(columns, i)))
			return false;
	}
	return summary_column(summary, INSTRUCTIONS) &&
	       is_groups_of_lists(json_object_get(summary, "self"), width) &&
	       is_groups_of_lists(json_object_get(summary, "calls"), width);
}
