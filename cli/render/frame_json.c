/* A watch as JSON lines. */
#include "render/frame.h"
#include "render/readings.h"

static void add_part(struct json_writer *json, const struct frame *frame,
		     const struct frame_part *part)
{
	json_open_list(json, "readings");
	for (size_t i = 0; i < frame->event_count; i++) {
		const struct steady_reading *delta = &part->deltas[i];

		json_open_object(json, NULL);
		reading_json(json, &part->totals[i]);
		json_count_if(json, "delta", delta->status != STEADY_MISSING, delta->value);
		json_real(json, "rate", steady_watch_rate(frame->interval, delta));
		json_text(json, "delta_status", steady_status_name(delta->status));
		json_real(json, "delta_coverage", delta->coverage);
		json_text(json, "delta_cause", delta->cause);
		json_close(json);
	}
	json_close(json);
	metrics_json(json, part->metrics, part->metric_count);
}

static void add_cpus(struct json_writer *json, const struct frame *frame)
{
	json_open_list(json, "cpus");
	for (size_t i = 1; i < frame->part_count; i++) {
		json_open_object(json, NULL);
		json_count(json, "cpu", frame->parts[i].cpu);
		add_part(json, frame, &frame->parts[i]);
		json_close(json);
	}
	json_close(json);
}

void frame_write_json(FILE *out, const struct frame *frame)
{
	const struct steady_interval *interval = frame->interval;
	struct json_writer *json = json_document(out, JSON_ONE_LINE, "watch");

	json_text(json, "scope", frame->scope);
	json_count(json, "interval", interval->number);
	json_count(json, "elapsed_ns", interval->elapsed_ns);
	json_count(json, "duration_ns", interval->duration_ns);
	json_count(json, "unix_ns", interval->unix_ns);
	json_flag(json, "last", frame->last);
	json_flag(json, "target_ended", interval->target_ended);
	add_part(json, frame, frame->parts);
	if (frame->per_cpu)
		add_cpus(json, frame);
	json_end(json);
	putc_unlocked('\n', out);
}
