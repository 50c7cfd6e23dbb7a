/* A watch as metrics, in the subset that OpenMetrics and Prometheus's older text format share. */
#include <inttypes.h>
#include <string.h>

#include "base/units.h"
#include "base/utf8.h"
#include "render/frame.h"

/* Where one family's samples are being written. */
struct series {
	FILE *out;
	const char *family, *target;
	const struct frame_part *part;
	size_t index; /* of the event */
};

/* One byte that is not UTF-8 would make node_exporter drop the whole file. */
static void write_label(FILE *out, const char *opening, const char *value)
{
	fprintf(out, "%s=\"", opening);
	while (*value) {
		size_t length = utf8_decode(value, NULL);

		if (*value == '"' || *value == '\\' || *value == '\n')
			fprintf(out, "\\%c", *value == '\n' ? 'n' : *value);
		else if (!length || (unsigned char)*value < ' ')
			fputc('?', out);
		else
			fwrite(value, 1, length, out);
		value += length ? length : 1;
	}
	fputc('"', out);
}

static void begin_sample(const struct series *series)
{
	fputs(series->family, series->out);
	write_label(series->out, "{target", series->target);
}

static void write_id(FILE *out, const char *label, int id)
{
	if (id >= 0)
		fprintf(out, ",%s=\"%d\"", label, id);
}

/* An event may be listed twice, and a series may not. */
static void begin_event_sample(const struct series *series)
{
	const struct steady_reading *deltas = series->part->deltas;
	unsigned copy = 1;

	begin_sample(series);
	write_id(series->out, "cpu", series->part->where.cpu);
	write_id(series->out, "pid", series->part->where.pid);
	write_id(series->out, "tid", series->part->where.tid);
	write_label(series->out, ",event", deltas[series->index].event);
	for (size_t i = 0; i < series->index; i++)
		copy += !strcmp(deltas[i].event, deltas[series->index].event);
	if (copy > 1)
		fprintf(series->out, ",copy=\"%u\"", copy);
}

static void end_with_seconds(FILE *out, uint64_t ns)
{
	fprintf(out, "} %" PRIu64 ".%09" PRIu64 "\n", ns / NS_PER_SECOND, ns % NS_PER_SECOND);
}

static void write_count(const struct series *series)
{
	const struct steady_reading *total = &series->part->totals[series->index];

	if (total->status == STEADY_MISSING || !strcmp(total->unit, "ns"))
		return;
	begin_event_sample(series);
	fprintf(series->out, "} %" PRIu64 "\n", total->value);
}

static void write_time(const struct series *series)
{
	const struct steady_reading *total = &series->part->totals[series->index];

	if (total->status == STEADY_MISSING || strcmp(total->unit, "ns") != 0)
		return;
	begin_event_sample(series);
	end_with_seconds(series->out, total->value);
}

static void write_coverage(const struct series *series)
{
	double coverage = series->part->deltas[series->index].coverage;

	begin_event_sample(series);
	fprintf(series->out, "} %.6g\n", coverage);
}

static void write_status(const struct series *series)
{
	for (enum steady_status status = STEADY_COUNTED; status <= STEADY_MISSING; status++) {
		begin_event_sample(series);
		write_label(series->out, ",status", steady_status_name(status));
		fprintf(series->out, "} %d\n",
			series->part->deltas[series->index].status == status);
	}
}

static void write_cause(const struct series *series)
{
	const char *cause = series->part->deltas[series->index].cause;

	if (!cause)
		return;
	begin_event_sample(series);
	fprintf(series->out, ",cause=\"%s\"} 1\n", cause);
}

static void write_metric(const struct series *series)
{
	const struct steady_metric *metric = frame_metric(series->part, series->index);

	if (!metric)
		return;
	begin_event_sample(series);
	fprintf(series->out, ",metric=\"%s\"} %.6g\n", metric->name, metric->value);
}

/* Totals have no TYPE line, since the two formats disagree on what a counter's family is called. */
static const struct metric_family {
	const char *name, *help;
	bool gauge;
	void (*write)(const struct series *series);
} families[] = {
	{ "steadycount_events_total", "Events since the watch began.", false, write_count },
	{ "steadycount_time_seconds_total", "Time on a clock event since the watch began.", false,
	  write_time },
	{ "steadycount_coverage_ratio", "The share of the last interval that was counted.", true,
	  write_coverage },
	{ "steadycount_status", "1 for the status of the last interval, else 0.", true,
	  write_status },
	{ "steadycount_cause", "Why the last interval was not counted in full.", true,
	  write_cause },
	{ "steadycount_derived", "A metric of the last interval, from events counted together.",
	  true, write_metric },
};

static void begin_family(struct series *series, const char *name, const char *help, bool gauge)
{
	series->family = name;
	fprintf(series->out, "# HELP %s %s\n", name, help);
	if (gauge)
		fprintf(series->out, "# TYPE %s gauge\n", name);
}

static void write_clock(struct series *series, const char *name, const char *help, uint64_t ns)
{
	begin_family(series, name, help, true);
	begin_sample(series);
	end_with_seconds(series->out, ns);
}

void frame_write_openmetrics(FILE *out, const struct frame *frame, const char *target)
{
	const struct frame_part *end = frame->parts + frame->part_count, *first = end - 1;
	struct series series = { .out = out, .target = target };

	/* Only the last kind of part is written, or sum() would count everything twice. */
	while (first > frame->parts && first[-1].list == first->list)
		first--;
	for (size_t i = 0; i < sizeof(families) / sizeof(*families); i++) {
		begin_family(&series, families[i].name, families[i].help, families[i].gauge);
		for (series.part = first; series.part < end; series.part++)
			for (series.index = 0; series.index < frame->event_count; series.index++)
				families[i].write(&series);
	}
	write_clock(&series, "steadycount_interval_seconds", "The length of the last interval.",
		    frame->interval->duration_ns);
	write_clock(&series, "steadycount_last_read_timestamp_seconds",
		    "When the last interval ended.", frame->interval->unix_ns);
	fputs("# EOF\n", out);
}
