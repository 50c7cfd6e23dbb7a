/* Merged results, in each format. */
#ifndef CLI_RENDER_MERGED_H
#define CLI_RENDER_MERGED_H

#include <steadycount.h>

#include "render/view.h"

struct merged_event {
	/* The sum, with the worst status and its reason, and the least coverage. */
	struct steady_reading total;
	unsigned sources; /* a bit for each; @total has a source only if there is one */
	/* The figures below are over the @count files that have a value. */
	size_t count;
	uint64_t minimum, median, maximum;
	double imbalance; /* the maximum over the mean */
	const char *minimum_file, *maximum_file;

	uint64_t *values;
	size_t files_seen; /* those before this many have been accounted for */
};

struct merged {
	struct merged_event *events; /* in the order in which they were first seen */
	size_t event_count, file_count;
};

void merged_write(const struct view *view, const struct merged *merged);

#endif
