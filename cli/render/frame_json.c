/* A watch as JSON lines. Building each as a Jansson tree would double the watch's CPU time. */
#include <math.h>

#include "render/frame.h"
#include "render/put.h"
#include "render/readings.h"

#define PLACES 9

static bool needs_no_escape(const char *text)
{
	for (; *text; text++)
		if (*text < ' ' || *text > '~' || *text == '"' || *text == '\\')
			return false;
	return true;
}

/* Each of these writes @lead, which ends in a key, and then the value. */

static void add_text(FILE *out, const char *lead, const char *text)
{
	put_raw(out, lead);
	if (!text) {
		put_raw(out, "null");
	} else if (needs_no_escape(text)) {
		putc_unlocked('"', out);
		put_raw(out, text);
		putc_unlocked('"', out);
	} else {
		json_t *string = json_text(text);

		json_dumpf(string, out, JSON_ENCODE_ANY);
		json_decref(string);
	}
}

static void add_count(FILE *out, const char *lead, uint64_t count)
{
	put_raw(out, lead);
	put_count(out, count, 0);
}

static void add_value(FILE *out, const char *lead, const struct steady_reading *reading)
{
	if (reading->status == STEADY_MISSING)
		add_text(out, lead, NULL);
	else
		add_count(out, lead, reading->value);
}

static void add_real(FILE *out, const char *lead, double value)
{
	put_raw(out, lead);
	if (isfinite(value))
		put_decimal(out, value, 0, value == (double)(uint64_t)value ? 1 : PLACES);
	else
		put_raw(out, "null");
}

static void add_flag(FILE *out, const char *lead, bool flag)
{
	put_raw(out, lead);
	put_raw(out, flag ? "true" : "false");
}

static void write_reading(FILE *out, const struct frame *frame, const struct steady_reading *total,
			  const struct steady_reading *delta)
{
	add_text(out, "{\"event\":", total->event);
	add_value(out, ",\"value\":", total);
	add_text(out, ",\"status\":", steady_status_name(total->status));
	add_text(out, ",\"source\":", reading_source(total->source));
	add_real(out, ",\"coverage\":", total->coverage);
	add_text(out, ",\"cause\":", total->cause);
	add_text(out, ",\"remedy\":", total->remedy);
	add_text(out, ",\"detail\":", total->detail);
	add_text(out, ",\"unit\":", total->unit);
	add_value(out, ",\"delta\":", delta);
	add_real(out, ",\"rate\":", steady_watch_rate(frame->interval, delta));
	add_text(out, ",\"delta_status\":", steady_status_name(delta->status));
	add_real(out, ",\"delta_coverage\":", delta->coverage);
	add_text(out, ",\"delta_cause\":", delta->cause);
	putc_unlocked('}', out);
}

static void write_metric(FILE *out, const struct steady_metric *metric)
{
	add_text(out, "{\"name\":", metric->name);
	add_real(out, ",\"value\":", metric->value);
	add_text(out, ",\"unit\":", metric->unit);
	add_text(out, ",\"status\":", steady_status_name(metric->status));
	putc_unlocked('}', out);
}

static void add_part(FILE *out, const struct frame *frame, const struct frame_part *part)
{
	put_raw(out, ",\"readings\":[");
	for (size_t i = 0; i < frame->event_count; i++) {
		put_raw(out, i ? "," : "");
		write_reading(out, frame, &part->totals[i], &part->deltas[i]);
	}
	put_raw(out, "],\"metrics\":[");
	for (size_t i = 0; i < part->metric_count; i++) {
		put_raw(out, i ? "," : "");
		write_metric(out, &part->metrics[i]);
	}
	putc_unlocked(']', out);
}

static void add_cpus(FILE *out, const struct frame *frame)
{
	put_raw(out, ",\"cpus\":[");
	for (size_t i = 1; i < frame->part_count; i++) {
		add_count(out, i > 1 ? ",{\"cpu\":" : "{\"cpu\":", frame->parts[i].cpu);
		add_part(out, frame, &frame->parts[i]);
		putc_unlocked('}', out);
	}
	putc_unlocked(']', out);
}

void frame_write_json(FILE *out, const struct frame *frame)
{
	const struct steady_interval *interval = frame->interval;

	add_count(out, "{\"format\":", JSON_FORMAT);
	add_text(out, ",\"command\":", "watch");
	add_text(out, ",\"scope\":", frame->scope);
	add_count(out, ",\"interval\":", interval->number);
	add_count(out, ",\"elapsed_ns\":", interval->elapsed_ns);
	add_count(out, ",\"duration_ns\":", interval->duration_ns);
	add_count(out, ",\"unix_ns\":", interval->unix_ns);
	add_flag(out, ",\"last\":", frame->last);
	add_flag(out, ",\"target_ended\":", interval->target_ended);
	add_part(out, frame, frame->parts);
	if (frame->per_cpu)
		add_cpus(out, frame);
	put_raw(out, "}\n");
}
