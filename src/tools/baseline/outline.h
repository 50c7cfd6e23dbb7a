/* The entries of a baseline file by name. Their functions are parsed only when they are needed. */
#ifndef TOOLS_BASELINE_OUTLINE_H
#define TOOLS_BASELINE_OUTLINE_H

#include "json/yajl/document.h"

struct entry {
	const char *name;
	const struct json *json; /* with its own members, and nothing within those */
};

struct outline {
	struct document document;
	const struct json *list;     /* "entries" */
	ARRAY(struct entry) entries; /* by name, then as in the file */
};

/* A file that does not exist has no text and no entries. Return: 0 or a negative errno value. */
int outline_read(struct outline *outline, const char *path, struct steady_error *error);
void outline_release(struct outline *outline);
/* Return: the index of the first entry whose name is not below @name. */
size_t outline_find(const struct outline *outline, const char *name);

#endif
