/* Where each entry of a baseline file lies, so that a check parses only the one that it needs. */
#ifndef TOOLS_BASELINE_OUTLINE_H
#define TOOLS_BASELINE_OUTLINE_H

#include "tools/baseline/document.h"
#include "tools/profile/array.h"

struct entry {
	char *name;
	const char *text; /* its JSON */
	size_t size;
};

struct outline {
	struct document document;
	ARRAY(struct entry) entries; /* by name, then as in the file */
	const char *list, *list_end; /* the text between the brackets of "entries" */
};

/* A file that does not exist has no text and no entries. Return: 0 or a negative errno value. */
int outline_read(struct outline *outline, const char *path, struct steady_error *error);
void outline_release(struct outline *outline);
/* Return: the index of the first entry whose name is not below @name. */
size_t outline_find(const struct outline *outline, const char *name);

#endif
