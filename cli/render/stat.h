/* The result of stat, in each format. */
#ifndef CLI_RENDER_STAT_H
#define CLI_RENDER_STAT_H

#include <steadycount/targets.h>

#include "render/readings.h"
#include "render/view.h"

/* One kind of part, and its words. */
struct stat_split {
	enum steady_part_kind kind;
	const char *key, *name;
};

#define STAT_SPLITS 4
extern const struct stat_split stat_splits[STAT_SPLITS];

struct stat_result {
	struct steady_targets *targets;
	struct steady_set *set;		     /* that of the first target */
	const struct steady_error *left_out; /* has a cause if busy children were not counted */
	uint64_t run_ns;		     /* how long a run took, on average */
	size_t count;
	struct steady_reading *readings;
	struct steady_reading *part_readings; /* room to read one part into */
	size_t part_counts[STAT_SPLITS];      /* in the order of stat_splits */
	unsigned asked_parts;		      /* a bit for each enum steady_part_kind */
	struct steady_span *spans;
	struct steady_reading *span_readings;
	size_t span_count;
	const char *only; /* the function to which the readings are narrowed, or NULL */
	bool default_events;
	struct steady_runs runs;
	char *const *argv; /* empty if there was no command */
	bool times_only;   /* the command only said how long to count */
	bool ran;
	const struct steady_error *start_failure; /* why a run could not start, or NULL */
	int status, signal;			  /* of the command, if it ran */
};

void stat_write_table(const struct stat_result *result, const struct view *view);
void stat_write_csv(const struct stat_result *result, FILE *out);
/* In stat_perf.c: as perf stat writes with -x @separator, or with -j if that is NULL. */
void stat_write_perf(const struct stat_result *result, const char *separator, FILE *out);
/* Return: the document, to add to and give to json_write(). */
json_t *stat_begin_json(const struct stat_result *result);

/* Return: whether event @index was measured more than once, with @spread filled in. */
bool stat_spread(const struct stat_result *result, size_t index, struct steady_spread *spread);

/* Fill in @spans and @span_readings, which are to be freed. */
void stat_read_spans(struct stat_result *result);
struct steady_reading *stat_span_readings(const struct stat_result *result, size_t span);
void stat_add_spans(json_t *json, const struct stat_result *result);

#define STAT_MODEL_CYCLES "model-cycles"
#define STAT_CAUSE_PREFIX STAT_MODEL_CYCLES "-" /* of the events that add up to it */
/* Return: if reading @index is a part of the model-cycles of @result, that whole; else NULL. */
const struct steady_reading *stat_whole_of(const struct stat_result *result, size_t index);

#endif
