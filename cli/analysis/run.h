/* What stat and check both record of a run: its conditions, and its profile. */
#ifndef CLI_ANALYSIS_RUN_H
#define CLI_ANALYSIS_RUN_H

#include <steadycount/baseline.h>

#include "render/json.h"
#include "render/profile.h"
#include "render/text.h"
#include "stat_analysis.h"

/* Give @cost the conditions under which @argv runs. */
void run_set_conditions(struct steady_cost *cost, const struct stat_analysis *run,
			char *const argv[]);
/* Return: the cost of @argv, which @set has run, with all its conditions. */
struct steady_cost *run_cost(const struct stat_analysis *run, struct steady_set *set,
			     char *const argv[]);
/* Return: the rows of @profile, or none if it is NULL. */
struct profile_rows run_rows(struct steady_profile *profile, bool by_line);

/* Add "cost", from which diff takes what readings do not hold. It is null if not measured. */
void run_add_cost(json_t *json, struct steady_cost *cost);
/* Add that, "conditions", and "stable" for a stable run. */
void run_add_conditions(json_t *json, const struct stat_analysis *run, struct steady_set *set,
			struct steady_cost *cost);
/* varies.c: add "fixed" and "varies" to @stable. */
void run_add_varies(json_t *stable, const struct stat_analysis *run, struct steady_set *set);
/* Return: a sentence on what the command did that can vary, to free(), or NULL. */
char *run_variations(struct steady_set *set);

#endif
