/* One interval of a watch, as each output format sees it. */
#ifndef CLI_RENDER_FRAME_H
#define CLI_RENDER_FRAME_H

#include <steadycount/watch.h>

#include "render/text.h"
#include "render/view.h"

/* The whole target, or its share in one process, on one CPU or in one thread. */
struct frame_part {
	struct steady_part where; /* all -1 for the whole */
	struct short_text name;	  /* a copy of its name */
	const char *list;	  /* "processes", "cpus" or "threads"; NULL for the whole */
	/* Until the last frame, a total is missing if its delta is: it would only be a repeat. */
	struct steady_reading *totals, *deltas;
	size_t metric_count;
	struct steady_metric metrics[STEADY_MAX_METRICS];
};

/* Start with only @scope, @left_out, @per_cpu and @beside_command set. */
struct frame {
	const char *scope;
	const struct steady_error *left_out; /* has a cause if busy children are not counted */
	bool per_cpu, first, last;
	bool per_task;	     /* there are parts for processes or threads */
	bool beside_command; /* a command may be writing to the same terminal */
	const struct steady_interval *interval;
	size_t event_count, part_count, capacity;
	struct frame_part *parts; /* the whole, then any processes, CPUs and threads */
};

void frame_fill(struct frame *frame, struct steady_watch *watch,
		const struct steady_interval *interval, bool last);
void frame_free(struct frame *frame);
/* Return: "PID", "PID/TID" or "TID"; or "all" if @part is not that of one task. */
struct short_text frame_task(const struct frame_part *part);
/* Return: the metric that is shown beside event @index, or NULL. */
const struct steady_metric *frame_metric(const struct frame_part *part, size_t index);
/* Return: the nearest whole rate of @delta, or 0 if it has none. */
uint64_t frame_whole_rate(const struct frame *frame, const struct steady_reading *delta);

/* In frame_lines.c and frame_json.c: formats that add to their output at each interval. */
void frame_write_plain(FILE *out, const struct frame *frame);
void frame_write_json(FILE *out, const struct frame *frame);
void frame_write_csv(FILE *out, const struct frame *frame);
/* Return: whether @delta has a cause that no earlier call has seen. */
bool frame_cause_is_new(const struct steady_reading *delta);

/* In frame_live.c: a table on the terminal, which each interval redraws. */
void frame_write_live(const struct view *view, const struct frame *frame, int rows);

/* In openmetrics.c. Every series has the label target=@target. */
void frame_write_openmetrics(FILE *out, const struct frame *frame, const char *target);

#endif
