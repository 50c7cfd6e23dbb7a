/* A watch as plain lines or CSV. */
#include <inttypes.h>
#include <string.h>

#include "render/frame.h"
#include "render/readings.h"

#define CAUSES_MAX 32
#define NUMBER_WIDTH 14
#define TIME_WIDTH 10
#define CPU_WIDTH 5
#define TASK_WIDTH 15
#define PERCENT_WIDTH 4

bool frame_cause_is_new(const struct steady_reading *delta)
{
	static char seen[CAUSES_MAX][sizeof(((struct steady_error *)NULL)->cause)];

	for (size_t i = 0; delta->cause && i < CAUSES_MAX; i++) {
		if (!seen[i][0])
			return snprintf(seen[i], sizeof(seen[i]), "%s", delta->cause) > 0;
		if (!strcmp(seen[i], delta->cause))
			break;
	}
	return false;
}

static void write_comment(FILE *out, const char *label, const char *text)
{
	fputs("# ", out);
	text_write(out, label);
	fputs(": ", out);
	text_wrap(out, text, 0, 0, 0);
}

static int name_width(const struct frame *frame)
{
	size_t width = strlen("event");

	for (size_t i = 0; i < frame->event_count; i++)
		if (strlen(frame->parts->totals[i].event) > width)
			width = strlen(frame->parts->totals[i].event);
	return (int)width;
}

static void write_number(FILE *out, const struct steady_reading *reading, uint64_t value)
{
	if (reading->status == STEADY_MISSING)
		fprintf(out, " %*s", NUMBER_WIDTH, "-");
	else
		fprintf(out, " %*" PRIu64, NUMBER_WIDTH, value);
}

static void write_line(FILE *out, const struct frame *frame, const struct frame_part *part,
		       size_t index, int width)
{
	const struct steady_reading *total = &part->totals[index], *delta = &part->deltas[index];
	const struct steady_metric *metric = frame_metric(part, index);

	fprintf(out, "%*.3f", TIME_WIDTH, (double)frame->interval->elapsed_ns / 1e9);
	if (part->where.cpu >= 0)
		fprintf(out, "%*d", CPU_WIDTH, part->where.cpu);
	else if (frame->per_cpu)
		fputs("  all", out);
	if (frame->per_task)
		fprintf(out, " %*s", TASK_WIDTH, frame_task(part).text);
	fputc(' ', out);
	text_write(out, delta->event);
	fprintf(out, "%*s", width - (int)strlen(delta->event), "");
	write_number(out, delta, delta->value);
	write_number(out, delta, frame_whole_rate(frame, delta));
	write_number(out, total, total->value);
	fprintf(out, " %s", steady_status_name(delta->status));
	if (delta->cause)
		fprintf(out, " %s%*d%%", delta->cause, PERCENT_WIDTH, (int)(100 * delta->coverage));
	if (total->status != delta->status)
		fprintf(out, " # total %s", steady_status_name(total->status));
	if (metric)
		fprintf(out, " # %s %.3f%s", metric->name, metric->value, metric->unit);
	fputc('\n', out);
}

void frame_write_plain(FILE *out, const struct frame *frame)
{
	const struct frame_part *whole = frame->parts;
	int width = name_width(frame);

	if (frame->first) {
		write_comment(out, "watching", frame->scope);
		fprintf(out, "#  seconds %s%*s%-*s %*s %*s %*s status\n",
			frame->per_cpu ? " cpu " : "", frame->per_task ? TASK_WIDTH + 1 : 0,
			frame->per_task ? "task " : "", width, "event", NUMBER_WIDTH, "delta",
			NUMBER_WIDTH, "per-second", NUMBER_WIDTH, "total");
	}
	for (size_t i = 0; i < frame->event_count; i++) {
		if (frame_cause_is_new(&whole->deltas[i])) {
			write_comment(out, whole->deltas[i].cause, whole->deltas[i].detail);
			write_comment(out, "remedy", whole->deltas[i].remedy);
		}
	}
	for (const struct frame_part *part = whole; part < whole + frame->part_count; part++)
		for (size_t i = 0; i < frame->event_count; i++)
			write_line(out, frame, part, i, width);
}

static void write_csv_value(struct csv *csv, const struct steady_reading *reading)
{
	csv_count_if(csv, reading->status != STEADY_MISSING, reading->value);
	csv_text(csv, steady_status_name(reading->status));
}

static void write_csv_decimal(struct csv *csv, double value)
{
	csv_text(csv, NULL);
	if (value >= 0) /* and so not NAN */
		fprintf(csv->out, "%.6f", value);
}

static void write_csv_row(struct csv *csv, const struct frame *frame, const struct frame_part *part,
			  size_t index)
{
	const struct steady_reading *delta = &part->deltas[index];

	csv_count(csv, frame->interval->number);
	csv_count(csv, frame->interval->unix_ns);
	csv_count(csv, frame->interval->elapsed_ns);
	csv_count(csv, frame->interval->duration_ns);
	csv_count_if(csv, part->where.cpu >= 0, part->where.cpu);
	csv_text(csv, delta->event);
	csv_text(csv, delta->unit);
	csv_text(csv, reading_source(delta->source));
	write_csv_value(csv, &part->totals[index]);
	write_csv_value(csv, delta);
	write_csv_decimal(csv, delta->coverage);
	csv_text(csv, delta->cause);
	write_csv_decimal(csv, steady_watch_rate(frame->interval, delta));
	if (frame->per_task) {
		csv_count_if(csv, part->where.pid >= 0, part->where.pid);
		csv_count_if(csv, part->where.tid >= 0, part->where.tid);
		csv_text(csv, part->name.text);
	}
	csv_end_row(csv);
}

void frame_write_csv(FILE *out, const struct frame *frame)
{
	struct csv csv = { .out = out };

	if (frame->first)
		fprintf(out,
			"interval,unix_ns,elapsed_ns,duration_ns,cpu,event,unit,source,value,"
			"status,delta,delta_status,delta_coverage,delta_cause,rate%s\n",
			frame->per_task ? ",pid,tid,name" : "");
	for (size_t part = 0; part < frame->part_count; part++)
		for (size_t i = 0; i < frame->event_count; i++)
			write_csv_row(&csv, frame, &frame->parts[part], i);
}
