/* The readings of many results, merged by event. */
#ifndef CLI_MERGE_H
#define CLI_MERGE_H

#include <jansson.h>
#include <steadycount.h>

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

/* Start zeroed. */
struct merge {
	struct merged_event *events; /* in the order in which they were first seen */
	size_t event_count;
	const char **files;
	size_t file_count;
	json_t *index; /* from an event's name, in lower case and without spaces, to its position */
};

/* @file must outlast @merge. */
void merge_add(struct merge *merge, const char *file, const struct steady_reading *readings,
	       size_t count);
/* Work out the figures, after the last file. */
void merge_finish(struct merge *merge);
void merge_release(struct merge *merge);

#endif
