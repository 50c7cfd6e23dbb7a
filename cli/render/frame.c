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
	whole->cpu = -1;
	whole->metric_count = interval->metric_count;
	memcpy(whole->totals, interval->totals, interval->event_count * sizeof(*whole->totals));
	memcpy(whole->deltas, interval->deltas, interval->event_count * sizeof(*whole->deltas));
	for (size_t i = 0; i < interval->metric_count; i++)
		whole->metrics[i] = interval->metrics[i];
}

static void fill_cpu(struct frame_part *part, struct steady_watch *watch, size_t index)
{
	struct steady_part where;

	steady_part_read(steady_watch_set(watch), STEADY_PART_CPU, index, &where, part->totals,
			 part->deltas);
	part->cpu = where.cpu;
	part->metric_count = steady_watch_metrics(watch, part->deltas, part->metrics);
}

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
	if (frame->per_cpu && interval->number)
		frame->part_count += steady_part_count(steady_watch_set(watch), STEADY_PART_CPU);
	make_room(frame);
	fill_whole(&frame->parts[0], interval);
	for (size_t i = 1; i < frame->part_count; i++)
		fill_cpu(&frame->parts[i], watch, i - 1);
	for (size_t i = 0; i < frame->part_count && !last; i++)
		hide_repeats(&frame->parts[i], frame->event_count);
}

void frame_free(struct frame *frame)
{
	for (size_t i = 0; i < frame->capacity; i++)
		free(frame->parts[i].totals);
	free(frame->parts);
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
