/* A cost as an entry of a baseline file. */
#ifndef TOOLS_BASELINE_ENTRY_H
#define TOOLS_BASELINE_ENTRY_H

#include "tools/baseline/cost.h"

/* Return: a new entry, or NULL. With a NULL @name it is for a result, and keeps more calls. */
json_t *cost_to_entry(struct steady_cost *cost, const char *name);
/* Return: NULL if @entry is malformed, with @error naming @path. */
struct steady_cost *cost_from_entry(const json_t *entry, const char *path,
				    struct steady_error *error);

/* These fill in parts of a cost. Each returns NULL, or what is wrong with its input. */
const char *cost_read_conditions(struct steady_cost *cost, const json_t *object);
/* Read all that an entry has besides its counts and conditions. */
const char *cost_read_details(struct steady_cost *cost, const json_t *entry);

#endif
