/* The readings of many results, merged by event. */
#ifndef CLI_MERGE_H
#define CLI_MERGE_H

#include <jansson.h>

#include "render/merged.h"

/* Start zeroed. */
struct merge {
	struct merged merged;
	const char **files;
	json_t *index; /* from an event's name, in lower case and without spaces, to its position */
};

/* @file must outlast @merge. */
void merge_add(struct merge *merge, const char *file, const struct steady_reading *readings,
	       size_t count);
/* Work out the figures, after the last file. */
void merge_finish(struct merge *merge);
void merge_release(struct merge *merge);

#endif
