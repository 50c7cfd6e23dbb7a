#include "render/frame.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "render/message.h"

static void make_room(struct frame *frame)
{
	if (frame->capacity >= frame->part_count)
		return;
	frame->parts =
		cli_need(reallocarray(frame->parts, frame->part_count, sizeof(*frame->parts)));
	for (; frame->capacity < frame->part_count; frame->capacity++) {
		struct frame_part *part = &frame->parts[frame->capacity];

		part->totals = cli_need(calloc(frame->event_count, 2 * sizeof(*part->totals)));
		part->deltas = part->totals + frame->event_count;
	}
}

static void fill_whole(struct frame_part *whole, const struct steady_interval *interval)
{
	whole->where = (struct steady_part){ -1, -1, -1, "" };
	whole->name = (struct short_text){ "" };
	whole->list = NULL;
	whole->metric_count = interval->metric_count;
	memcpy(whole->totals, interval->totals, interval->event_count * sizeof(*whole->totals));
	memcpy(whole->deltas, interval->deltas, interval->event_count * sizeof(*whole->deltas));
	for (size_t i = 0; i < interval->metric_count; i++)
		whole->metrics[i] = interval->metrics[i];
}

static void add_parts(struct frame *frame, struct steady_watch *watch, enum steady_part_kind kind,
		      const char *list)
{
	size_t first = frame->part_count,
	       count = steady_targets_part_count(steady_watch_targets(watch), kind);

	frame->part_count += count;
	frame->per_task |= count && kind != STEADY_PART_CPU;
	make_room(frame);
	for (size_t i = 0; i < count; i++) {
		struct frame_part *part = &frame->parts[first + i];

		if (steady_targets_part_read(steady_watch_targets(watch), kind, i, &part->where,
					     part->totals, part->deltas))
			cli_out_of_memory();
		snprintf(part->name.text, sizeof(part->name.text), "%s", part->where.name);
		part->where.name = NULL;
		part->list = list;
		part->metric_count = steady_watch_metrics(watch, part->deltas, part->metrics);
	}
}

/* The total of an event that was not counted in this interval is only the previous one again. */
static void hide_repeats(struct frame_part *part, size_t event_count)
{
	for (size_t i = 0; i < event_count; i++)
		if (part->deltas[i].status == STEADY_MISSING)
			part->totals[i] = part->deltas[i];
}

void frame_fill(struct frame *frame, struct steady_watch *watch,
		const struct steady_interval *interval, bool last)
{
	frame->first = !frame->interval;
	frame->last = last;
	frame->interval = interval;
	frame->event_count = interval->event_count;
	frame->part_count = 1;
	make_room(frame);
	fill_whole(&frame->parts[0], interval);
	if (interval->number) {
		add_parts(frame, watch, STEADY_PART_PROCESS, "processes");
		add_parts(frame, watch, STEADY_PART_CPU, "cpus");
		add_parts(frame, watch, STEADY_PART_THREAD, "threads");
	}
	for (size_t i = 0; i < frame->part_count && !last; i++)
		hide_repeats(&frame->parts[i], frame->event_count);
}

void frame_free(struct frame *frame)
{
	for (size_t i = 0; i < frame->capacity; i++)
		free(frame->parts[i].totals);
	free(frame->parts);
}

struct short_text frame_task(const struct frame_part *part)
{
	int pid = part->where.pid, tid = part->where.tid;
	struct short_text task = { "all" };

	if (pid >= 0 && tid >= 0)
		snprintf(task.text, sizeof(task.text), "%d/%d", pid, tid);
	else if (pid >= 0 || tid >= 0)
		snprintf(task.text, sizeof(task.text), "%d", pid >= 0 ? pid : tid);
	return task;
}

const struct steady_metric *frame_metric(const struct frame_part *part, size_t index)
{
	for (size_t i = 0; i < part->metric_count; i++)
		if (part->metrics[i].numerator == index)
			return &part->metrics[i];
	return NULL;
}

uint64_t frame_whole_rate(const struct frame *frame, const struct steady_reading *delta)
{
	double rate = steady_watch_rate(frame->interval, delta);

	return isnan(rate) ? 0 : ((uint64_t)(2 * rate) + 1) / 2;
}
