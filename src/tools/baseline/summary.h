/*
 * A summary is what a comparison needs of a profile: its call graph, as the JSON that a baseline
 * keeps. Each list has a number of calls, and then a count for each further column.
 *
 *	"columns": ["calls", "instructions"],
 *	"symbols": { "app": "debug" },
 *	"self":    { "app": { "parse": [100, 600] }, "libc.so.6": { "malloc": [100, 2500] } },
 *	"calls":   { "parse": { "malloc": [100, 2500] } }
 *
 * Functions are known by name alone. What happens within a call of the C library, or of any other
 * runtime, counts as that call's own cost, so that nothing depends on the runtime's inner names; a
 * function that it calls back counts as called by its caller. A call's counts are inclusive, and
 * one that was ever inlined has no calls.
 */
#ifndef TOOLS_BASELINE_SUMMARY_H
#define TOOLS_BASELINE_SUMMARY_H

#include "tools/baseline/cost.h"

/* How well an object's functions are named. */
#define SYMBOLS_NONE "none"
#define SYMBOLS_NAMES "names"
#define SYMBOLS_DEBUG "debug" /* inlined functions too */

/* A baseline leaves out the functions that take less of every event than this. */
#define BASELINE_LEAST_SHARE 0.003

/* In "calls": the sum of those that were too small to keep. */
#define OTHER_CALLS "[other]"

/* Whether @cost has a profile with stacks, or a summary of one. */
bool cost_has_calls(const struct steady_cost *cost);
/* Return: the summary, which belongs to @cost, of one that has calls; or NULL. */
json_t *cost_summary(struct steady_cost *cost);
/* Return: a new summary that has only the "symbols" of @rows, or NULL. */
json_t *summary_of_symbols(const struct steady_profile_row *rows, size_t count);
/* Return: the self instructions, to free(), or NULL. The strings belong to @summary. */
struct steady_profile_row *summary_rows(const json_t *summary, size_t *count);

/* Return: the place of @event in each list, or 0 if it has none. */
size_t summary_column(const json_t *summary, const char *event);
static inline uint64_t summary_count(const json_t *list, size_t column)
{
	return json_integer_value(json_array_get(list, column));
}

/* Return: the list at @key of the member @group of @parent, made of @width zeros if need be. */
json_t *summary_list(json_t *parent, const char *group, const char *key, size_t width);
void summary_add(json_t *list, size_t column, uint64_t count);

/* In prune.c. */

/*
 * Return: a new summary with the functions and events that matter to @cost, or NULL. One that is
 * @for_baseline stays small enough to review. Its "unlisted" is the most instructions that any
 * other function took.
 */
json_t *summary_pruned(const json_t *summary, const struct steady_cost *cost, bool for_baseline);
/* Whether JSON from a file has the shape of a summary. */
bool summary_is_valid(const json_t *summary);

#endif
