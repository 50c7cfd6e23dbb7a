#include "tools/baseline/joined.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "tools/baseline/names.h"
#include "tools/baseline/summary.h"

/* A baseline may hold cycles, and calls that branch out without end. */
#define MAX_FOLDED_DEPTH 32
#define MAX_FOLDED_STEPS 2000000

/* One summary, as it is read into the graph. */
struct side_summary {
	json_t *summary;
	json_t *objects;  /* by function */
	json_t *incoming; /* by function: the cost of all the calls of it */
	size_t column;
	double iterations;
};

struct joiner {
	struct joined_graph *graph;
	struct side_summary sources[SIDE_COUNT];
	enum side side; /* being read */
	size_t steps;
	bool failed;
};

static json_t *calls_of(const struct side_summary *source, const char *name)
{
	return json_object_get(json_object_get(source->summary, "calls"), name);
}

static const json_t *self_of(const struct side_summary *source, const char *name)
{
	const json_t *objects = json_object_get(source->summary, "self");

	return json_object_get(json_object_get(objects, json_text_in(source->objects, name)), name);
}

static double incoming(const struct side_summary *source, const char *name)
{
	return json_number_value(json_object_get(source->incoming, name));
}

static bool index_source(struct side_summary *source)
{
	const char *group, *name;
	json_t *members, *list;
	bool fine = true;

	source->objects = json_object();
	source->incoming = json_object();
	json_object_foreach(json_object_get(source->summary, "self"), group, members)
	{
		json_object_foreach(members, name, list) fine &=
			json_add_text(source->objects, name, group) != NULL;
	}
	json_object_foreach(json_object_get(source->summary, "calls"), group, members)
	{
		json_object_foreach(members, name, list)
		{
			double sum = incoming(source, name) +
				     (double)summary_count(list, source->column);

			fine &= json_add_real(source->incoming, name, sum) != NULL;
		}
	}
	return fine;
}

/* Programs get renamed: an object that only one side has matches the only such one of the other. */
static const char *counterpart(const json_t *symbols, const json_t *others, const char *object)
{
	const char *name, *found = NULL;
	json_t *level;

	if (json_object_get(others, object))
		return object;
	json_object_foreach((json_t *)others, name, level)
	{
		if (json_object_get(symbols, name) || name_is_runtime("", name))
			continue;
		if (found)
			return NULL;
		found = name;
	}
	return name_is_runtime("", object) ? NULL : found;
}

static const char *object_of(const struct joiner *joiner, const char *name)
{
	return json_text_in(joiner->sources[joiner->side].objects, name);
}

static const json_t *symbols_of(const struct joiner *joiner, enum side side)
{
	return json_object_get(joiner->sources[side].summary, "symbols");
}

/* Return: the other side's symbols for @object, if they differ from this side's @own. */
static const char *other_symbols(const struct joiner *joiner, const char *object, const char **own)
{
	const json_t *ours = symbols_of(joiner, joiner->side);
	const json_t *theirs = symbols_of(joiner, !joiner->side);
	const char *other = object ? json_text_in(theirs, counterpart(ours, theirs, object)) : NULL;

	*own = json_text_in(ours, object);
	if (!*own || !other || strcmp(*own, other) == 0)
		return NULL;
	/* A runtime is installed stripped: how much of its work has names depends on that work. */
	if (name_is_runtime("", object) && strcmp(*own, SYMBOLS_DEBUG) != 0 &&
	    strcmp(other, SYMBOLS_DEBUG) != 0)
		return NULL;
	return other;
}

/* Whether the other side could not have named this function, which @call leads to. */
static bool is_folded(const struct joiner *joiner, const char *name, const json_t *call)
{
	const char *own, *other = other_symbols(joiner, object_of(joiner, name), &own);

	if (!other)
		return false;
	if (call && !summary_count(call, 0) && strcmp(own, SYMBOLS_DEBUG) == 0)
		return true;
	return (strcmp(own, SYMBOLS_NONE) == 0 || strcmp(other, SYMBOLS_NONE) == 0) &&
	       !json_object_get(joiner->sources[!joiner->side].objects, name);
}

/* Return: the name, on the later side, of an object of the side that is being read. */
static const char *later_object(const struct joiner *joiner, const char *object)
{
	if (joiner->side == AFTER)
		return object;
	return counterpart(symbols_of(joiner, BEFORE), symbols_of(joiner, AFTER), object) ?: object;
}

/* The function that has the name of its object stands for all the unnamed code there. */
static struct joined_function *function_at(struct joiner *joiner, const char *name,
					   const char *object)
{
	struct joined_graph *graph = joiner->graph;
	struct joined_function *function;
	const json_t *known;

	if (strcmp(name, object) == 0)
		name = later_object(joiner, object);
	known = json_object_get(graph->index, name);
	if (known)
		return graph->functions.items[json_integer_value(known)];
	function = calloc(1, sizeof(*function));
	if (!function || !array_append(&graph->functions, function)) {
		free(function);
		joiner->failed = true;
		return NULL;
	}
	function->name = strdup(name);
	function->object = strdup(later_object(joiner, object));
	function->runtime = graph->has_calls && name_is_runtime(name, object);
	joiner->failed |= !function->name || !function->object ||
			  !json_add_count(graph->index, name, graph->functions.count - 1);
	return function;
}

static void add_figures(const struct joiner *joiner, struct side_figures *sides, const json_t *list,
			double share, bool with_calls)
{
	const struct side_summary *source = &joiner->sources[joiner->side];

	share /= source->iterations;
	sides[joiner->side].present = true;
	sides[joiner->side].calls += with_calls ? share * (double)summary_count(list, 0) : 0;
	sides[joiner->side].cost += share * (double)summary_count(list, source->column);
}

static struct joined_call *call_at(struct joiner *joiner, struct joined_function *caller,
				   struct joined_function *callee)
{
	for (size_t i = 0; i < caller->calls.count; i++) {
		if (caller->calls.items[i].callee == callee)
			return &caller->calls.items[i];
	}
	if (array_append(&caller->calls, .callee = callee))
		return &caller->calls.items[caller->calls.count - 1];
	joiner->failed = true;
	return NULL;
}

/* Give @share of the calls that @name makes to @host, and fold those that must be. */
static void add_calls(struct joiner *joiner, struct joined_function *host, const char *name,
		      double share, int depth)
{
	const struct side_summary *source = &joiner->sources[joiner->side];
	const char *callee;
	json_t *list;

	json_object_foreach(calls_of(source, name), callee, list)
	{
		double cost = (double)summary_count(list, source->column);
		bool listed = self_of(source, callee);
		struct joined_function *function = NULL;
		struct joined_call *call;

		if (listed && is_folded(joiner, callee, list)) {
			if (!cost || depth == MAX_FOLDED_DEPTH ||
			    joiner->steps++ > MAX_FOLDED_STEPS)
				continue;
			cost *= share / incoming(source, callee);
			add_figures(joiner, host->sides, self_of(source, callee), cost, false);
			add_calls(joiner, host, callee, cost, depth + 1);
			continue;
		}
		if (listed)
			function = function_at(joiner, callee, object_of(joiner, callee));
		if (function != host && (call = call_at(joiner, host, function)))
			add_figures(joiner, call->sides, list, share, true);
	}
}

/* Return: the share of the cost of each function that is not folded into its callers. */
static json_t *unfolded_shares(struct joiner *joiner)
{
	const struct side_summary *source = &joiner->sources[joiner->side];
	json_t *shares = json_object(), *calls, *list;
	const char *caller, *callee;

	json_object_foreach(json_object_get(source->summary, "calls"), caller, calls)
	{
		json_object_foreach(calls, callee, list)
		{
			const json_t *left = json_object_get(shares, callee);
			double cost = (double)summary_count(list, source->column);

			if (cost && is_folded(joiner, callee, list))
				joiner->failed |=
					!json_add_real(shares, callee,
						       (left ? json_real_value(left) : 1) -
							       cost / incoming(source, callee));
		}
	}
	return shares;
}

static void read_side(struct joiner *joiner, enum side side)
{
	const struct side_summary *source = &joiner->sources[joiner->side = side];
	json_t *shares = unfolded_shares(joiner), *object;
	const char *name;

	json_object_foreach(source->objects, name, object)
	{
		const json_t *left = json_object_get(shares, name);
		double share = left ? json_real_value(left) : 1;
		const char *label =
			is_folded(joiner, name, NULL) ? json_string_value(object) : name;
		struct joined_function *function =
			share > 1e-9 ? function_at(joiner, label, json_string_value(object)) : NULL;
		const char *own;

		if (function) {
			function->symbols_differ |=
				other_symbols(joiner, json_string_value(object), &own) != NULL;
			add_figures(joiner, function->sides, self_of(source, name), share, true);
			add_calls(joiner, function, name, share, 0);
		}
	}
	json_decref(shares);
}

static void study_callers(struct joined_graph *graph)
{
	for (size_t i = 0; i < graph->functions.count; i++) {
		struct joined_function *caller = graph->functions.items[i];

		for (size_t j = 0; j < caller->calls.count; j++) {
			const struct joined_call *call = &caller->calls.items[j];

			for (int side = 0; call->callee && side < SIDE_COUNT; side++)
				call->callee->calls_unknown |=
					call->sides[side].cost > 0 && !call->sides[side].calls;
			if (call->callee && call->sides[BEFORE].present)
				call->callee->cost_as_before += call->sides[AFTER].cost;
			else if (call->callee && !call->sides[AFTER].calls)
				call->callee->cost_newly_inlined += call->sides[AFTER].cost;
			if (call->callee && call->sides[AFTER].cost > call->callee->caller_cost) {
				call->callee->caller = caller;
				call->callee->caller_cost = call->sides[AFTER].cost;
				call->callee->inlined = !call->sides[AFTER].calls;
			}
		}
	}
}

static int join_calls(struct joiner *joiner, struct steady_cost *const *costs, const char *event)
{
	struct joined_graph *graph = joiner->graph;

	for (int side = 0; side < SIDE_COUNT; side++) {
		struct side_summary *source = &joiner->sources[side];
		struct steady_cost *cost = costs[side];

		source->summary = json_incref(cost_summary(cost));
		source->column = summary_column(source->summary, event);
		if (!source->summary || !index_source(source))
			return -ENOMEM;
		if (!source->column || !json_object_size(source->objects))
			return -ENODATA;
		graph->unlisted[side] =
			json_number_value(json_object_get(source->summary, "unlisted")) /
			source->iterations;
		if (graph->unlisted[side] > 0 && !event_is(event, INSTRUCTIONS))
			graph->unlisted[side] = BASELINE_LEAST_SHARE *
						cost_per_iteration(cost, cost_find(cost, event));
	}
	read_side(joiner, AFTER);
	read_side(joiner, BEFORE);
	study_callers(graph);
	return 0;
}

static void add_self(struct joiner *joiner, const char *name, const char *object, double cost)
{
	struct joined_function *function = name ? function_at(joiner, name, object) : NULL;

	joiner->failed |= !function;
	if (function) {
		function->sides[joiner->side].present = true;
		function->sides[joiner->side].cost += cost;
	}
}

static void read_rows(struct joiner *joiner, enum side side, const struct row_list *rows)
{
	joiner->side = side;
	for (size_t i = 0; i < rows->count; i++) {
		const char *name = rows->items[i].name, *object = basename(rows->items[i].object);
		char *plain = name_plain(name_is_address(name, object) ? object : name);

		add_self(joiner, plain, object,
			 (double)rows->items[i].instructions / joiner->sources[side].iterations);
		free(plain);
	}
}

/* With no callers to fold into, a function that the other side could not name joins its object. */
static void fold_rows(struct joiner *joiner, enum side side)
{
	joiner->side = side;
	for (size_t i = 0; !joiner->failed && i < joiner->graph->functions.count; i++) {
		struct joined_function *function = joiner->graph->functions.items[i];
		double cost = function->sides[side].cost;
		const char *own, *object = function->object;

		if (function->sides[!side].present || !function->sides[side].present)
			continue;
		if (side == BEFORE)
			object = counterpart(symbols_of(joiner, AFTER), symbols_of(joiner, BEFORE),
					     object)
					 ?: object;
		if (other_symbols(joiner, object, &own)) {
			function->sides[side] = (struct side_figures){ 0 };
			add_self(joiner, object, object, cost);
		}
	}
}

static int join_rows(struct joiner *joiner, struct steady_cost *const *costs, const char *event)
{
	for (int side = 0; side < SIDE_COUNT; side++) {
		struct side_summary *source = &joiner->sources[side];
		const struct steady_profile_row *rows;
		size_t count;

		/* A summary's rows have the runtime folded in, and would not match the other
		 * side's. */
		if (costs[side]->summary && !costs[side]->profile && !costs[side]->functions.items)
			return -ENODATA;
		if (steady_cost_functions(costs[side], &rows, &count) < 0 ||
		    !(source->summary = summary_of_symbols(rows, count)))
			return -ENOMEM;
		if (!count || !event_is(event, INSTRUCTIONS))
			return -ENODATA;
		joiner->graph->unlisted[side] =
			(double)costs[side]->unlisted_bound / source->iterations;
	}
	read_rows(joiner, AFTER, &costs[AFTER]->functions);
	read_rows(joiner, BEFORE, &costs[BEFORE]->functions);
	fold_rows(joiner, AFTER);
	fold_rows(joiner, BEFORE);
	return 0;
}

int joined_graph_build(struct joined_graph *graph, struct steady_cost *before,
		       struct steady_cost *after, const char *event)
{
	struct steady_cost *const costs[SIDE_COUNT] = { before, after };
	struct joiner joiner = { .graph = graph };
	int ret;

	*graph =
		(struct joined_graph){ .has_calls = cost_has_calls(before) && cost_has_calls(after),
				       .index = json_object() };
	for (int side = 0; side < SIDE_COUNT; side++)
		joiner.sources[side].iterations = (double)costs[side]->iterations;
	ret = (graph->has_calls ? join_calls : join_rows)(&joiner, costs, event);
	for (int side = 0; side < SIDE_COUNT; side++) {
		json_decref(joiner.sources[side].summary);
		json_decref(joiner.sources[side].objects);
		json_decref(joiner.sources[side].incoming);
	}
	return joiner.failed ? -ENOMEM : ret;
}

void joined_graph_release(struct joined_graph *graph)
{
	for (size_t i = 0; i < graph->functions.count; i++) {
		free((char *)graph->functions.items[i]->name);
		free((char *)graph->functions.items[i]->object);
		free(graph->functions.items[i]->calls.items);
		free(graph->functions.items[i]);
	}
	free(graph->functions.items);
	json_decref(graph->index);
}

double joined_inclusive(const struct joined_function *function, enum side side)
{
	double sum = function->sides[side].cost;

	for (size_t i = 0; i < function->calls.count; i++)
		sum += function->calls.items[i].sides[side].cost;
	return sum;
}

double joined_unlisted_cost(const struct joined_function *function)
{
	for (size_t i = 0; i < function->calls.count; i++) {
		const struct joined_call *call = &function->calls.items[i];

		if (!call->callee)
			return fmax(call->sides[BEFORE].cost - call->sides[AFTER].cost, 0);
	}
	return 0;
}
