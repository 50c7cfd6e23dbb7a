/* The inside of a suite. */
#ifndef TOOLS_BASELINE_SUITE_H
#define TOOLS_BASELINE_SUITE_H

#include "tools/baseline/cost.h"

struct named_cost {
	char *name;
	struct steady_cost *cost;
};

struct steady_suite {
	ARRAY(struct named_cost) costs;
	json_t *by_name; /* a list of indices for each name: a file may have it under several keys
			  */
	bool is_one_result; /* it is all of one run, whatever that was called */
	unsigned repeats;   /* that steady_suite_add_run() has added */
};

/* Return: the indices of the costs called @name, or NULL. */
static inline const json_t *suite_find(const struct steady_suite *suite, const char *name)
{
	return json_object_get(suite->by_name, name);
}

#endif
