/* stat --by stack, in each format. */
#ifndef CLI_ANALYSIS_STAT_STACKS_H
#define CLI_ANALYSIS_STAT_STACKS_H

#include <steadycount/profile.h>

#include "render/stat.h"

/* Return: the index in @profile of the event of reading @index, or a negative number. */
ssize_t stacks_event_of(const struct steady_profile *profile, const struct stat_result *result,
			size_t index);
/* Return: the index in @profile of the first event of @result that it holds. */
size_t stacks_main_event(const struct steady_profile *profile, const struct stat_result *result);

/* The @top costliest stacks as a tree, and the @top costliest functions. */
void stacks_write_tables(struct steady_profile *profile, const struct stat_result *result,
			 size_t top, const struct view *view);
/* Add "functions", with calls and inclusive costs. */
void stacks_add_functions(struct steady_profile *profile, json_t *json);

/* These return 0, or an exit status after a message if the stacks are too many to spell out. */
int stacks_check_size(struct steady_profile *profile);
int stacks_write_csv(struct steady_profile *profile, FILE *out);
/* Write and release @json, with "stacks" as its last member. */
int stacks_write_json(struct steady_profile *profile, json_t *json, FILE *out);

#endif
