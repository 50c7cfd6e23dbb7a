/* The inside of a handle on a baseline file. */
#ifndef TOOLS_BASELINE_BASELINES_H
#define TOOLS_BASELINE_BASELINES_H

#include "tools/baseline/cost.h"
#include "json/document.h"

struct steady_baselines {
	char *path;
	struct document document; /* has no root if the file does not exist */
	json_t *by_name;	  /* a list of the stored entries of each name */
	json_t *put, *dropped;	  /* entries still to be saved or deleted, oldest first */
	json_t *recorded;	  /* the names that gates have recorded through this handle */
};

/* Read the file again, unless it is known to be the same and @always is not set. */
int baselines_refresh(struct steady_baselines *baselines, bool always, struct steady_error *error);
/* Drop the changes that are not yet saved. */
void baselines_forget(struct steady_baselines *baselines);
/* Return: 0 if @name can name an entry. */
int baselines_check_name(const char *name, struct steady_error *error);
/* Return: the list of entries in a parsed baseline file, or NULL if it is malformed. */
json_t *baselines_entries(const struct document *document, struct steady_error *error);

/* Return: one condition of @entry, or "". */
const char *entry_condition(const json_t *entry, enum steady_condition condition);
/* Whether @entry has the key and the suite of @like. */
bool entry_is_like(const json_t *entry, struct steady_cost *like);
/* As steady_baselines_find(), but return the entry, which lasts until the file is read again. */
json_t *baselines_find_entry(struct steady_baselines *baselines, const char *name,
			     struct steady_cost *like, struct steady_error *error);

#endif
