/* The inside of a handle on a baseline file. */
#ifndef TOOLS_BASELINE_BASELINES_H
#define TOOLS_BASELINE_BASELINES_H

#include <steadycount/baseline.h>

#include "tools/baseline/outline.h"

struct steady_baselines {
	char *path;
	struct outline outline;
	json_t *pending; /* the entries that were put, oldest first */
};

/* Read the file again, unless it is known to be the same and @always is not set. */
int baselines_refresh(struct steady_baselines *baselines, bool always, struct steady_error *error);
/* Return: @entry of the file, parsed, or NULL. */
json_t *baselines_parse(const struct steady_baselines *baselines, const struct entry *entry,
			struct steady_error *error);
/* Return: one part of the key of a parsed @entry, or "". */
const char *baselines_key(json_t *entry, enum steady_condition part);
/* Return: 0 if @name can name an entry. */
int baselines_check_name(const char *name, struct steady_error *error);

#endif
