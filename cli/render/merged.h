/* Merged results, in each format. */
#ifndef CLI_RENDER_MERGED_H
#define CLI_RENDER_MERGED_H

#include <steadycount.h>

#include "base/array.h"
#include "render/view.h"

struct merged_event {
	/* The sum, with the worst status and its reason, and the least coverage. */
	struct steady_reading total;
	unsigned sources; /* a bit for each; @total has a source only if there is one */
	/* The figures below are over the files that have a value. */
	ARRAY(uint64_t) values;
	uint64_t minimum, median, maximum;
	double imbalance; /* the maximum over the mean */
	const char *minimum_file, *maximum_file;

	size_t files_seen; /* those before this many have been accounted for */
};

struct merged {
	const struct merged_event *events;
	size_t event_count, file_count;
};

void merged_write(const struct view *view, const struct merged *merged);

#endif
