/* The readings of many results, merged by event. */
#ifndef CLI_MERGE_H
#define CLI_MERGE_H

#include "base/array.h"
#include "render/merged.h"

/* Start zeroed. */
struct merge {
	ARRAY(struct merged_event) events; /* in the order in which they were first seen */
	ARRAY(const char *) files;
	void *by_name; /* a tsearch() tree of the events' positions */
};

/* @file must outlast @merge. */
void merge_add(struct merge *merge, const char *file, const struct steady_reading *readings,
	       size_t count);
/* Work out the figures, after the last file. They last as long as @merge. */
struct merged merge_finish(struct merge *merge);
void merge_release(struct merge *merge);

#endif
