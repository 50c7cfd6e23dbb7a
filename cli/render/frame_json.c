/* A watch as JSON lines. */
#include "render/frame.h"
#include "render/readings.h"

static void add_part(json_t *json, const struct frame *frame, const struct frame_part *part)
{
	json_t *list = json_add_list(json, "readings");
	json_t *row;

	for (size_t i = 0; i < frame->event_count; i++) {
		const struct steady_reading *delta = &part->deltas[i];

		row = json_add_object(list, NULL);
		reading_json(row, &part->totals[i]);
		json_add_count_if(row, "delta", delta->status != STEADY_MISSING, delta->value);
		json_add_real(row, "rate", steady_watch_rate(frame->interval, delta));
		json_add_text(row, "delta_status", steady_status_name(delta->status));
		json_add_real(row, "delta_coverage", delta->coverage);
		json_add_text(row, "delta_cause", delta->cause);
	}
	metrics_json(json, part->metrics, part->metric_count);
}

static void add_parts(json_t *json, const struct frame *frame)
{
	if (frame->per_cpu)
		json_add_list(json, "cpus");
	for (size_t i = 1; i < frame->part_count; i++) {
		const struct frame_part *part = &frame->parts[i];
		json_t *list = json_object_get(json, part->list) ?: json_add_list(json, part->list);
		json_t *row = json_add_object(list, NULL);

		part_json(row, &part->where, part->name.text);
		add_part(row, frame, part);
	}
}

void frame_write_json(FILE *out, const struct frame *frame)
{
	const struct steady_interval *interval = frame->interval;
	json_t *json = json_document("watch");

	json_add_text(json, "scope", frame->scope);
	json_add_count(json, "interval", interval->number);
	json_add_count(json, "elapsed_ns", interval->elapsed_ns);
	json_add_count(json, "duration_ns", interval->duration_ns);
	json_add_count(json, "unix_ns", interval->unix_ns);
	json_add_flag(json, "last", frame->last);
	json_add_flag(json, "target_ended", interval->target_ended);
	add_part(json, frame, frame->parts);
	add_parts(json, frame);
	if (*frame->left_out->cause)
		finding_json(json, "left_out", frame->left_out);
	json_write_line(out, json);
}
