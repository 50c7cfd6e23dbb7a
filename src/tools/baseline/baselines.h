/* The inside of a handle on a baseline file. */
#ifndef TOOLS_BASELINE_BASELINES_H
#define TOOLS_BASELINE_BASELINES_H

#include <steadycount/baseline.h>

#include "tools/baseline/cost.h"
#include "tools/baseline/outline.h"

/* An entry that was put, and is not yet saved. */
struct pending {
	char *text;
	struct json_tree tree;
};

struct steady_baselines {
	char *path;
	struct outline outline;
	ARRAY(struct pending) pending; /* oldest first */
};

/* Read the file again, unless it is known to be the same and @always is not set. */
int baselines_refresh(struct steady_baselines *baselines, bool always, struct steady_error *error);
/* Drop the entries that were put. */
void baselines_forget(struct steady_baselines *baselines);
/* Return: one part of the key of @entry, or "". */
const char *baselines_key(const struct json *entry, enum steady_condition part);

#endif
