/*
 * Finding the functions whose own change explains a rise.
 *
 * A function that is called twice as often is expected to cost twice as much, and to call twice as
 * much. Its own change is what it does beyond that: more work in its own code, more spent in the
 * runtime, and more calls of other functions, each with all that such a call costs. So the caller
 * of a malloc() is blamed, and neither malloc() nor any function that merely leads to that caller.
 */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "tools/baseline/joined.h"
#include "tools/baseline/judgement.h"
#include "tools/baseline/names.h"
#include "tools/profile/short_name.h"

#define MAX_CULPRITS 5
#define MAX_REASONS 3
#define MAX_PATH 64
/* Shares of the whole rise. */
#define LEAST_BLAME 0.05
#define LEAST_EXPLAINED 0.3
/* The share of what a culprit added from which a further reason is given. */
#define LEAST_REASON 0.15
/* Unlisted calls below this share of the new ones were of others, such as the dynamic linker. */
#define STRAY_CALLS 0.02
/* Two growths that differ by less than this share of one of them have a common cause. */
#define SAME_GROWTH 0.1

/* One part of what a function added. */
struct term {
	const struct joined_call *call; /* NULL for its own code */
	double amount;
	double extra_calls; /* how many of the calls are new */
};

struct blame {
	const struct joined_function *function;
	double amount;
	double own; /* the part of that in its own code, with all that is inlined there */
	struct term terms[MAX_REASONS]; /* the largest, in order */
};

struct blame_search {
	const struct joined_graph *graph;
	bool by_demand; /* whether a function that is called more may cost more */
	ARRAY(struct blame) blames;
};

static bool is_new(const struct joined_function *function)
{
	return !function->sides[BEFORE].present;
}

static double growth(const struct side_figures *sides)
{
	return sides[BEFORE].cost > 0 ? sides[AFTER].cost / sides[BEFORE].cost : 1;
}

/* Inlined code has no calls to count, but if it grew just as its host did, a loop there ran longer.
 */
static bool grew_with(const struct joined_function *inlined, const struct joined_function *host)
{
	double own = growth(inlined->sides) - 1, outer = growth(host->sides) - 1;

	return own > 0 && fabs(own - outer) < SAME_GROWTH * own;
}

/* Return: how many times more work is asked of @function, which is never less than 1. */
static double demand(const struct blame_search *search, const struct joined_function *function)
{
	const struct side_figures *sides = function->sides;

	for (int depth = 0; search->by_demand && depth < MAX_PATH; depth++) {
		if (sides[BEFORE].calls > 0 && sides[AFTER].calls > 0 && !function->calls_unknown)
			return fmax(sides[AFTER].calls / sides[BEFORE].calls, 1);
		if (!function->caller || is_new(function))
			break;
		if (function->inlined && grew_with(function, function->caller))
			return growth(sides);
		function = function->caller;
		sides = function->sides;
	}
	return 1;
}

/* Return: the same, from its being inlined in more functions than before, which are to blame. */
static double inlining_demand(const struct joined_function *function)
{
	return function->cost_as_before > 0
		       ? 1 + function->cost_newly_inlined / function->cost_as_before
		       : 1;
}

static void rank_term(struct blame *blame, struct term term)
{
	for (size_t i = 0; i < MAX_REASONS; i++) {
		struct term kept = blame->terms[i];

		if (term.amount > kept.amount) {
			blame->terms[i] = term;
			term = kept;
		}
	}
}

static void add_term(struct blame *blame, const struct joined_call *call, double amount,
		     double extra_calls)
{
	blame->amount += amount;
	if (call)
		rank_term(blame, (struct term){ call, amount, extra_calls });
	else
		blame->own += amount;
}

/* A call that both sides make. */
static void add_kept_call(struct blame *blame, const struct joined_call *call, double ratio)
{
	const struct side_figures *old = &call->sides[BEFORE], *now = &call->sides[AFTER];
	double rise = now->cost - ratio * old->cost, extra = now->calls - ratio * old->calls;

	if (call->callee->runtime)
		add_term(blame, call, rise, extra);
	else if (old->calls > 0 && now->calls > 0 && extra > 0)
		add_term(blame, call, fmax(fmin(extra * now->cost / now->calls, rise), 0), extra);
	else if (old->calls > 0 && now->calls > 0)
		add_term(blame, call, extra * old->cost / old->calls, extra);
	else if (!now->calls && grew_with(call->callee, blame->function))
		add_term(blame, NULL, rise, 0);
}

/*
 * A call that the earlier side does not list. Up to @unlisted such calls were made all the same,
 * but were too small to keep. Return: the part of its cost that is not blamed on the caller.
 */
static double add_new_call(struct blame *blame, const struct joined_call *call, double unlisted)
{
	const struct side_figures *now = &call->sides[AFTER], *all = call->callee->sides;
	double extra = now->calls, earlier_amount = blame->amount;

	if (!is_new(call->callee) && !call->callee->calls_unknown)
		extra = fmax(fmin(extra, all[AFTER].calls - all[BEFORE].calls), 0);
	else if (is_new(call->callee) && unlisted > STRAY_CALLS * extra)
		extra = fmax(extra - unlisted, 0);
	if (call->callee->runtime)
		add_term(blame, call, now->cost, extra > now->calls / 2 ? extra : 0);
	else if (now->calls > 0)
		add_term(blame, call, now->cost * extra / now->calls, extra);
	else if (call->callee->cost_as_before > 0)
		add_term(blame, NULL, now->cost, 0);
	return now->cost - (blame->amount - earlier_amount);
}

static bool is_gone(const struct joined_call *call)
{
	return !call->callee || !call->sides[AFTER].present;
}

/* Return: the calls that @function no longer makes, or that were too small to keep. */
static struct side_figures calls_gone(const struct joined_function *function)
{
	struct side_figures gone = { 0 };

	for (size_t i = 0; i < function->calls.count; i++) {
		const struct joined_call *call = &function->calls.items[i];

		if (is_gone(call))
			gone.cost += call->sides[BEFORE].cost - call->sides[AFTER].cost;
		if (!call->callee)
			gone.calls += call->sides[BEFORE].calls;
	}
	return gone;
}

/* Return: how many of @unlisted calls are not still there as small ones, and so may have grown. */
static double unlisted_and_not_small(const struct joined_function *function, double unlisted)
{
	double unlisted_cost = joined_unlisted_cost(function);

	for (size_t i = 0; i < function->calls.count; i++) {
		const struct joined_call *call = &function->calls.items[i];

		if (!is_gone(call) && joined_may_be_unlisted(call, unlisted_cost))
			unlisted -= call->sides[AFTER].calls;
	}
	return fmax(unlisted, 0);
}

static double inclusive_rise(const struct joined_function *function)
{
	return joined_inclusive(function, AFTER) - joined_inclusive(function, BEFORE);
}

/* A new function may only have taken over work from the nearest old one, or be that, renamed. */
static double bound_by_callers(const struct blame_search *search, const struct blame *blame)
{
	const struct joined_function *old = blame->function;
	double moved;

	for (int depth = 0; old && is_new(old) && depth < MAX_PATH; depth++)
		old = old->caller;
	if (!old)
		return blame->amount - search->graph->unlisted[BEFORE];
	if (old == blame->function)
		return blame->amount;
	moved = fmax(old->sides[BEFORE].cost - old->sides[AFTER].cost, 0) +
		demand(search, old) * fmax(calls_gone(old).cost, 0);
	return fmin(blame->amount - moved, inclusive_rise(old));
}

static struct blame blame_of(const struct blame_search *search,
			     const struct joined_function *function)
{
	struct blame blame = { .function = function };
	struct side_figures gone = calls_gone(function);
	double ratio = demand(search, function) * inlining_demand(function), unblamed = 0;
	double unlisted_cost = joined_unlisted_cost(function);
	double grown = unlisted_and_not_small(function, ratio * gone.calls);

	add_term(&blame, NULL, function->sides[AFTER].cost - ratio * function->sides[BEFORE].cost,
		 0);
	blame.amount -= ratio * gone.cost;
	for (size_t i = 0; i < function->calls.count; i++) {
		const struct joined_call *call = &function->calls.items[i];

		if (is_gone(call))
			continue;
		if (call->sides[BEFORE].present)
			add_kept_call(&blame, call, ratio);
		else if (is_new(function) && !call->callee->runtime)
			unblamed += add_new_call(&blame, call, INFINITY);
		else if (joined_may_be_unlisted(call, unlisted_cost))
			unblamed += add_new_call(&blame, call, ratio * gone.calls);
		else
			unblamed += add_new_call(&blame, call, grown);
	}
	rank_term(&blame, (struct term){ .amount = blame.own });
	/* Calls that were too small to keep, and are still made, have saved nothing. */
	blame.amount += fmin(unblamed, ratio * unlisted_cost);
	blame.amount = fmin(bound_by_callers(search, &blame), inclusive_rise(function));
	return blame;
}

static int by_amount(const void *left, const void *right)
{
	const struct blame *a = left, *b = right;

	/* Where a caller and the new function that it calls explain the same, the caller changed.
	 */
	return COMPARE(b->amount, a->amount)
		       ?: COMPARE(is_new(a->function), is_new(b->function))
				  ?: strcmp(a->function->name, b->function->name);
}

/* Return: how much the functions that are to blame explain, or -ENOMEM. */
static double rank(struct blame_search *search)
{
	double explained = 0;

	search->blames.count = 0;
	for (size_t i = 0; i < search->graph->functions.count; i++) {
		const struct joined_function *function = search->graph->functions.items[i];
		struct blame blame;

		if (!function->sides[AFTER].present || (function->runtime && function->caller))
			continue;
		blame = blame_of(search, function);
		if (blame.amount <= 0)
			continue;
		if (!array_append(&search->blames, 0))
			return -ENOMEM;
		search->blames.items[search->blames.count - 1] = blame;
		explained += blame.amount;
	}
	array_sort(&search->blames, by_amount);
	return explained;
}

static bool is_in(const struct joined_function *const *path, size_t depth,
		  const struct joined_function *function)
{
	while (depth && path[depth - 1] != function)
		depth--;
	return depth;
}

/* In a path or a sentence, parameters and template arguments would bury the names. */
static const char *brief_name(struct judgement *judgement, const struct joined_function *function)
{
	char *brief = short_name(function->name, 0);
	const char *name =
		judgement_text(judgement, "%s", brief && *brief ? brief : function->name);

	free(brief);
	return name;
}

/* What lies outside main(), or outside a benchmark, is the same for every function. */
static bool starts_path(const struct joined_function *function)
{
	return strcmp(function->name, "main") == 0 ||
	       (function->caller && name_is_harness(function->caller->name));
}

static void trace_path(struct judgement *judgement, const struct joined_function *function,
		       struct steady_culprit *culprit)
{
	const struct joined_function *callers[MAX_PATH];
	const char *path[MAX_PATH] = { 0 };
	size_t depth = 0;

	for (; function && depth < MAX_PATH && !is_in(callers, depth, function);
	     function = starts_path(function) ? NULL : function->caller)
		callers[depth++] = function;
	for (size_t i = 0; i < depth; i++)
		path[i] = brief_name(judgement, callers[depth - 1 - i]);
	culprit->path = judgement_copy(judgement, path, sizeof(path));
	culprit->depth = depth;
}

/* New calls must account for a good part of the term, or else each call got dearer. */
static bool is_more_calls(const struct term *term)
{
	const struct side_figures *now = term->call ? &term->call->sides[AFTER] : NULL;

	return now && term->extra_calls * now->cost > term->amount * now->calls / 3;
}

/* Such as "now calls", "malloc", "100,000 more times". */
struct reason {
	const char *action;
	const char *callee; /* without parameters; NULL if the change is in its own code */
	const char *amount;
};

static struct reason reason_of(struct judgement *judgement, const struct term *term,
			       const struct steady_culprit *culprit)
{
	const char *each = judgement->public.after->iterations > 1 ? " in each iteration" : "";
	struct digits amount = amount_text(*each ? fmin(term->amount, culprit->rise)
						 : round(fmin(term->amount, culprit->rise)));
	const char *callee = term->call ? brief_name(judgement, term->call->callee) : NULL;
	const char *net = term->amount > (1 + SAME_GROWTH) * culprit->rise
				  ? ", net of what it saves in calls"
				  : "";
	/* What a function was expected to call is not whole, but one run's calls are. */
	double calls = *each ? term->extra_calls : fmax(round(term->extra_calls), 1);

	if (is_more_calls(term))
		return (struct reason){ "now calls", callee,
					judgement_text(judgement, "%s more time%s%s",
						       amount_text(calls).text,
						       calls == 1 ? "" : "s", each) };
	if (callee)
		return (struct reason){ "makes calls of", callee,
					judgement_text(judgement, "that now take %s more %s%s",
						       amount.text, culprit->event, each) };
	return (struct reason){ "now takes", NULL,
				judgement_text(judgement, "%s more %s in its own code%s%s",
					       amount.text, culprit->event, each, net) };
}

static void add_reasons(struct judgement *judgement, struct blame blame,
			struct steady_culprit *culprit)
{
	const char *pieces[2 * MAX_REASONS + 2] = { "" }, **words = pieces;
	struct term *terms = blame.terms, first = terms[0];
	const char *action = "";
	size_t count = 1;

	while (count < MAX_REASONS && terms[count].amount >= LEAST_REASON * blame.amount)
		count++;
	/* A free() may cost more than its malloc(), but only follows from it. */
	if (count > 1 && first.call && name_releases_memory(first.call->callee->name)) {
		terms[0] = terms[1];
		terms[1] = first;
	}
	for (size_t i = 0; i < count; i++) {
		struct reason reason = reason_of(judgement, &terms[i], culprit);
		bool repeats = is_more_calls(&terms[i]) && strcmp(reason.action, action) == 0;

		/* In "now calls a 5 more times, and b 3 more times", the action is said once. */
		*words = judgement_text(judgement, "%s%s%s%s", *words, i ? ", and " : "",
					repeats ? "" : reason.action, repeats ? "" : " ");
		action = reason.action;
		if (reason.callee) {
			*++words = reason.callee;
			*++words = " ";
		}
		*words = judgement_text(judgement, "%s%s", *words, reason.amount);
		if (i == 0)
			culprit->callee = reason.callee;
	}
	culprit->reason = judgement_copy(judgement, pieces, sizeof(pieces));
}

static void add_culprit(struct judgement *judgement, const struct blame *blame, const char *event)
{
	struct steady_culprit culprit = {
		.name = judgement_text(judgement, "%s", blame->function->name),
		.object = judgement_text(judgement, "%s", blame->function->object),
		.event = event,
		.rise = blame->amount,
	};

	add_reasons(judgement, *blame, &culprit);
	trace_path(judgement, blame->function, &culprit);
	judgement->out_of_memory |= !array_append(
		&judgement->culprits, judgement_copy(judgement, &culprit, sizeof(culprit)));
}

/* @ret is what building the graph gave. */
static void add_culprits(struct judgement *judgement, const struct steady_event_change *event,
			 const struct joined_graph *graph, int ret)
{
	struct blame_search search = { graph, .by_demand = true };
	double rise = event->after - event->before, explained = ret == 0 ? rank(&search) : 0;

	/* Deeper recursion looks like more calls that nobody made. */
	if (ret == 0 && explained < LEAST_EXPLAINED * rise) {
		search.by_demand = false;
		explained = rank(&search);
	}
	judgement->out_of_memory |= ret == -ENOMEM || explained < 0;
	for (size_t i = 0; i < search.blames.count && i < MAX_CULPRITS; i++) {
		if (!i || search.blames.items[i].amount >= LEAST_BLAME * rise)
			add_culprit(judgement, &search.blames.items[i], event->event);
	}
	if (ret == -ENODATA && event->outcome != STEADY_GATE_PASSED)
		judgement_note(
			judgement,
			"No culprit is named, as the two sides do not both have that "
			"event by function. Record with check, or save with stat --by stack.");
	free(search.blames.items);
}

static int by_growth(const void *left, const void *right)
{
	const struct steady_change *a = left, *b = right;

	return COMPARE((int64_t)(b->after - b->before), (int64_t)(a->after - a->before))
		       ?: strcmp(a->name, b->name);
}

static void add_row(struct judgement *judgement, const struct joined_graph *graph,
		    const struct joined_function *function)
{
	struct steady_change row = {
		.before = llround(is_new(function) ? graph->unlisted[BEFORE]
						   : function->sides[BEFORE].cost),
		.after = llround(function->sides[AFTER].cost),
		.before_is_bound = is_new(function) && graph->unlisted[BEFORE] > 0,
	};

	/* The functions that the baseline leaves out may have been folded into this one too. */
	if (function->symbols_differ && row.after > row.before &&
	    joined_unlisted_cost(function) > 0) {
		row.before += llround(joined_unlisted_cost(function));
		row.before_is_bound = true;
	}
	if (row.before_is_bound ? row.after <= row.before : row.after == row.before)
		return;
	if (!function->sides[AFTER].present && graph->unlisted[AFTER] > 0)
		return;
	judgement->out_of_memory |= !array_append(
		&judgement->functions, judgement_text(judgement, "%s", function->name),
		judgement_text(judgement, "%s", function->object), row.before, row.after,
		.before_is_bound = row.before_is_bound);
}

void culprits_find(struct judgement *judgement, const struct steady_event_change *event)
{
	struct joined_graph graph;
	int ret = joined_graph_build(&graph, judgement->public.before, judgement->public.after,
				     INSTRUCTIONS);

	judgement->out_of_memory |= ret == -ENOMEM;
	for (size_t i = 0; ret == 0 && i < graph.functions.count; i++)
		add_row(judgement, &graph, graph.functions.items[i]);
	array_sort(&judgement->functions, by_growth);
	if (event && !event_is(event->event, INSTRUCTIONS)) {
		joined_graph_release(&graph);
		ret = joined_graph_build(&graph, judgement->public.before, judgement->public.after,
					 event->event);
	}
	if (event)
		add_culprits(judgement, event, &graph, ret);
	joined_graph_release(&graph);
}
