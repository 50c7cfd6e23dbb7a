/* Call stacks rebuilt from a call graph, for a picture of what grew. */
#include <errno.h>
#include <math.h>

#include "tools/baseline/joined.h"
#include "tools/baseline/summary.h"

#define MAX_DEPTH 128
#define LEAST_SHARE 0.0001 /* of the whole; a picture shows nothing narrower */

struct unfolding {
	struct steady_profile *profile;
	enum side side;
	double scale, least;
	const struct joined_function *functions[MAX_DEPTH];
	struct steady_frame_name frames[MAX_DEPTH];
};

static bool is_on_stack(const struct unfolding *state, size_t depth,
			const struct joined_function *function)
{
	while (depth && state->functions[depth - 1] != function)
		depth--;
	return depth;
}

/* A call that the baseline may have left out is not to be drawn as new. */
static bool is_among_others(const struct joined_function *caller, const struct joined_call *call)
{
	return !call->callee || joined_may_be_unlisted(call, joined_unlisted_cost(caller));
}

/* Return: @cost, cut to what is a whole number in the picture, so that the frames add up. */
static double whole_part(const struct unfolding *state, double cost)
{
	return floor(cost * state->scale + 1e-3) / state->scale;
}

static int add_frame(struct unfolding *state, size_t depth, double calls, double cost)
{
	uint64_t self = llround(fmax(cost, 0) * state->scale);

	return steady_profile_add_stack(state->profile, NULL, state->frames, depth,
					llround(calls * state->scale), &self);
}

/* Add a frame of @cost, which its callees share as they do the function's whole cost. */
static int unfold(struct unfolding *state, size_t depth, const struct joined_function *function,
		  struct side_figures figures)
{
	double share = figures.cost / (joined_inclusive(function, state->side) ?: 1),
	       left = figures.cost, others = 0;
	int ret = 0;

	state->functions[depth] = function;
	state->frames[depth++] =
		(struct steady_frame_name){ function->name, function->object, false };
	for (size_t i = 0; ret == 0 && depth < MAX_DEPTH && i < function->calls.count; i++) {
		const struct joined_call *call = &function->calls.items[i];
		struct side_figures part = { true, share * call->sides[state->side].calls,
					     whole_part(state,
							share * call->sides[state->side].cost) };

		if (is_among_others(function, call)) {
			others += share * call->sides[state->side].cost;
			continue;
		}
		if (part.cost <= state->least || is_on_stack(state, depth, call->callee))
			continue;
		left -= part.cost;
		ret = unfold(state, depth, call->callee, part);
	}
	others = whole_part(state, others);
	if (ret == 0 && others > state->least) {
		left -= others;
		state->frames[depth] = (struct steady_frame_name){ OTHER_CALLS, "", false };
		ret = add_frame(state, depth + 1, 0, others);
	}
	return ret ?: add_frame(state, depth, figures.calls, left);
}

static bool is_called(const struct joined_graph *graph, const struct joined_function *function,
		      enum side side)
{
	if (side == AFTER)
		return function->caller;
	for (size_t i = 0; i < graph->functions.count; i++) {
		const struct joined_function *caller = graph->functions.items[i];

		for (size_t j = 0; j < caller->calls.count; j++) {
			if (caller->calls.items[j].callee == function &&
			    caller->calls.items[j].sides[side].cost > 0)
				return true;
		}
	}
	return false;
}

static int unfold_side(const struct joined_graph *graph, const struct steady_event_change *event,
		       struct unfolding *state)
{
	int ret = 0;

	state->profile = steady_profile_new_events(&event->event, 1, true);
	state->least = LEAST_SHARE * fmax(event->before, event->after);
	for (size_t i = 0; state->profile && ret == 0 && i < graph->functions.count; i++) {
		const struct joined_function *function = graph->functions.items[i];
		struct side_figures whole = { true, 0, joined_inclusive(function, state->side) };

		if (whole.cost > state->least && !is_called(graph, function, state->side))
			ret = unfold(state, 0, function, whole);
	}
	return state->profile ? ret : -ENOMEM;
}

/* The event that the culprits explain, or else instructions. */
static const struct steady_event_change *pictured_event(const struct steady_judgement *judgement)
{
	for (size_t i = 0; judgement->culprit_count && i < judgement->event_count; i++) {
		if (event_is(judgement->events[i]->event, judgement->culprits[0]->event))
			return judgement->events[i];
	}
	return judgement->events[0];
}

int steady_judgement_profiles(const struct steady_judgement *judgement,
			      struct steady_profile **before, struct steady_profile **after)
{
	struct unfolding states[SIDE_COUNT] = { { .side = BEFORE }, { .side = AFTER } };
	struct joined_graph graph;
	int ret;

	*before = *after = NULL;
	if (!judgement->before || !judgement->after || !judgement->event_count)
		return -ENODATA;
	ret = joined_graph_build(&graph, judgement->before, judgement->after,
				 pictured_event(judgement)->event);
	if (ret == 0 && !graph.has_calls)
		ret = -ENODATA;
	for (int side = 0; ret == 0 && side < SIDE_COUNT; side++) {
		states[side].scale = (double)judgement->after->iterations;
		ret = unfold_side(&graph, pictured_event(judgement), &states[side]);
	}
	joined_graph_release(&graph);
	if (ret < 0) {
		steady_profile_free(states[BEFORE].profile);
		steady_profile_free(states[AFTER].profile);
		return ret;
	}
	*before = states[BEFORE].profile;
	*after = states[AFTER].profile;
	return 0;
}
