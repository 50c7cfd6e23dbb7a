/* The call graphs of two costs in one event, joined function by function. */
#ifndef TOOLS_BASELINE_JOINED_H
#define TOOLS_BASELINE_JOINED_H

#include "tools/baseline/cost.h"

enum side {
	BEFORE,
	AFTER,
	SIDE_COUNT
};

/* Every figure here is for one iteration. */
struct side_figures {
	bool present;
	double calls; /* 0 if inlined or unknown */
	double cost;
};

struct joined_call {
	struct joined_function *callee;	       /* NULL for the calls that a baseline left out */
	struct side_figures sides[SIDE_COUNT]; /* inclusive */
};

struct joined_function {
	const char *name, *object;
	bool runtime;
	struct side_figures sides[SIDE_COUNT]; /* self */
	ARRAY(struct joined_call) calls;
	struct joined_function *caller; /* that it costs most under, after the change */
	double caller_cost;
	double cost_as_before;	   /* after the change, under the callers that it had before too */
	double cost_newly_inlined; /* and where it is inlined in others */
	bool calls_unknown;	   /* as some of them were inlined */
	bool inlined;		   /* in that caller */
	bool symbols_differ;	   /* between the sides, in its object */
};

struct joined_graph {
	ARRAY(struct joined_function *) functions;
	bool has_calls;
	double unlisted[SIDE_COUNT]; /* the most that an absent function may have cost */
	json_t *index;		     /* of @functions, by name */
};

/*
 * Functions that only one side can name, for lack of symbols or debug information on the other, are
 * folded into their callers. Release @graph in any case.
 * Return: 0, -ENODATA if a side has no functions for @event, or -ENOMEM.
 */
int joined_graph_build(struct joined_graph *graph, struct steady_cost *before,
		       struct steady_cost *after, const char *event);
void joined_graph_release(struct joined_graph *graph);

/* Return: the cost of @function with all that it calls. */
double joined_inclusive(const struct joined_function *function, enum side side);
/* Return: the cost of those calls of @function that only the earlier side leaves out. */
double joined_unlisted_cost(const struct joined_function *function);

/* Whether the earlier side lacks @call, and may have left it out among those of @unlisted_cost. */
static inline bool joined_may_be_unlisted(const struct joined_call *call, double unlisted_cost)
{
	return !call->sides[BEFORE].present && call->sides[AFTER].cost <= unlisted_cost;
}

#endif
