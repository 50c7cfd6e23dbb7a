/* A watch as plain lines, JSON lines or CSV. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "render/frame.h"
#include "render/readings.h"

#define CAUSES_MAX 32
#define NUMBER_WIDTH 14
#define NS_PER_MS 1000000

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
	uint64_t ms = frame->interval->elapsed_ns / NS_PER_MS;
	double rate = steady_watch_rate(frame->interval, delta);

	fprintf(out, "%6" PRIu64 ".%03" PRIu64 " ", ms / 1000, ms % 1000);
	if (part->cpu >= 0)
		fprintf(out, "%4d ", part->cpu);
	else if (frame->per_cpu)
		fputs(" all ", out);
	text_write(out, delta->event);
	fprintf(out, "%*s", width - (int)strlen(delta->event), "");
	write_number(out, delta, delta->value);
	write_number(out, delta, isnan(rate) ? 0 : (uint64_t)(rate + 0.5));
	write_number(out, total, total->value);
	fprintf(out, " %s", steady_status_name(delta->status));
	if (delta->cause)
		fprintf(out, " %s %.0f%%", delta->cause, 100 * delta->coverage);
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
		fprintf(out, "#  seconds %s%-*s %*s %*s %*s status\n", frame->per_cpu ? " cpu " : "",
			width, "event", NUMBER_WIDTH, "delta", NUMBER_WIDTH, "per-second",
			NUMBER_WIDTH, "total");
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

static json_t *watched_json(const struct frame *frame, const struct steady_reading *total,
			    const struct steady_reading *delta)
{
	json_t *reading = reading_json(total);

	json_object_set_new(reading, "delta",
			    delta->status == STEADY_MISSING ? json_null()
							    : json_count(delta->value));
	json_object_set_new(reading, "rate",
			    json_finite(steady_watch_rate(frame->interval, delta)));
	json_object_set_new(reading, "delta_status",
			    json_string(steady_status_name(delta->status)));
	json_object_set_new(reading, "delta_coverage", json_finite(delta->coverage));
	json_object_set_new(reading, "delta_cause", json_text(delta->cause));
	return reading;
}

static json_t *add_part(json_t *object, const struct frame *frame, const struct frame_part *part)
{
	json_t *readings = json_array();

	for (size_t i = 0; i < frame->event_count; i++)
		json_array_append_new(readings,
				      watched_json(frame, &part->totals[i], &part->deltas[i]));
	json_object_set_new(object, "readings", readings);
	json_object_set_new(object, "metrics", metrics_json(part->metrics, part->metric_count));
	return object;
}

void frame_write_json(FILE *out, const struct frame *frame)
{
	const struct steady_interval *interval = frame->interval;
	json_t *document = json_document("watch");

	json_object_set_new(document, "scope", json_text(frame->scope));
	json_object_set_new(document, "interval", json_count(interval->number));
	json_object_set_new(document, "elapsed_ns", json_count(interval->elapsed_ns));
	json_object_set_new(document, "duration_ns", json_count(interval->duration_ns));
	json_object_set_new(document, "unix_ns", json_count(interval->unix_ns));
	json_object_set_new(document, "last", json_boolean(frame->last));
	json_object_set_new(document, "target_ended", json_boolean(interval->target_ended));
	add_part(document, frame, frame->parts);
	if (frame->per_cpu) {
		json_t *cpus = json_array();

		for (size_t i = 1; i < frame->part_count; i++)
			json_array_append_new(cpus,
					      add_part(json_pack("{si}", "cpu", frame->parts[i].cpu),
						       frame, &frame->parts[i]));
		json_object_set_new(document, "cpus", cpus);
	}
	json_finish_line(document, out);
}

static void write_csv_value(struct csv *csv, const struct steady_reading *reading)
{
	if (reading->status == STEADY_MISSING)
		csv_text(csv, NULL);
	else
		csv_count(csv, reading->value);
	csv_text(csv, steady_status_name(reading->status));
}

static void write_csv_row(struct csv *csv, const struct frame *frame, const struct frame_part *part,
			  size_t index)
{
	const struct steady_reading *delta = &part->deltas[index];

	csv_count(csv, frame->interval->number);
	csv_count(csv, frame->interval->unix_ns);
	csv_count(csv, frame->interval->elapsed_ns);
	csv_count(csv, frame->interval->duration_ns);
	csv_real(csv, part->cpu < 0 ? NAN : (double)part->cpu);
	csv_text(csv, delta->event);
	csv_text(csv, delta->unit);
	csv_text(csv, reading_source(delta->source));
	write_csv_value(csv, &part->totals[index]);
	write_csv_value(csv, delta);
	csv_real(csv, delta->coverage);
	csv_text(csv, delta->cause);
	csv_real(csv, steady_watch_rate(frame->interval, delta));
	csv_end_row(csv);
}

void frame_write_csv(FILE *out, const struct frame *frame)
{
	struct csv csv = { .out = out };

	if (frame->first)
		fputs("interval,unix_ns,elapsed_ns,duration_ns,cpu,event,unit,source,value,status,"
		      "delta,delta_status,delta_coverage,delta_cause,rate\n",
		      out);
	for (size_t part = 0; part < frame->part_count; part++)
		for (size_t i = 0; i < frame->event_count; i++)
			write_csv_row(&csv, frame, &frame->parts[part], i);
}
