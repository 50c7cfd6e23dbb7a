#include "render/readings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "render/draft.h"
#include "render/message.h"

const char *reading_source(enum steady_source source)
{
	return source == STEADY_SOURCE_AUTO ? NULL : steady_source_name(source);
}

static void add_reading(json_t *json, const struct steady_reading *reading, bool measured)
{
	json_add_text(json, "event", reading->event);
	if (measured)
		json_add_count_if(json, "value", reading->status != STEADY_MISSING, reading->value);
	json_add_text(json, "status", steady_status_name(reading->status));
	json_add_text(json, "source", reading_source(reading->source));
	if (measured)
		json_add_real(json, "coverage", reading->coverage);
	json_add_text(json, "cause", reading->cause);
	json_add_text(json, "remedy", reading->remedy);
	json_add_text(json, "detail", reading->detail);
	json_add_text(json, "unit", reading->unit);
}

void reading_json(json_t *json, const struct steady_reading *reading)
{
	add_reading(json, reading, true);
}

void forecast_json(json_t *json, const struct steady_reading *reading)
{
	add_reading(json, reading, false);
}

void readings_json(json_t *json, const struct steady_reading *readings, size_t count)
{
	json_t *list = json_add_list(json, "readings");

	for (size_t i = 0; i < count; i++)
		reading_json(json_add_object(list, NULL), &readings[i]);
}

void metrics_json(json_t *json, const struct steady_metric *metrics, size_t count)
{
	json_t *list = json_add_list(json, "metrics");

	for (const struct steady_metric *metric = metrics; metric < metrics + count; metric++) {
		json_t *row = json_add_object(list, NULL);

		json_add_text(row, "name", metric->name);
		json_add_real(row, "value", metric->status == STEADY_MISSING ? NAN : metric->value);
		json_add_text(row, "unit", metric->unit);
		json_add_text(row, "status", steady_status_name(metric->status));
	}
}

void finding_json(json_t *json, const char *key, const struct steady_error *finding)
{
	json_t *object = json_add_object(json, key);

	json_add_text(object, "cause", finding->cause);
	json_add_text(object, "detail", finding->message);
	json_add_text(object, "remedy", finding->remedy);
}

static void add_id(json_t *json, const char *key, int id)
{
	if (id >= 0)
		json_add_count(json, key, id);
}

void part_json(json_t *json, const struct steady_part *part, const char *name)
{
	add_id(json, "cpu", part->cpu);
	add_id(json, "pid", part->pid);
	add_id(json, "tid", part->tid);
	if (*name)
		json_add_text(json, "name", name);
}

void reading_csv(struct csv *csv, const struct steady_reading *reading)
{
	csv_text(csv, reading->event);
	csv_count_if(csv, reading->status != STEADY_MISSING, reading->value);
	csv_text(csv, reading->unit);
	csv_text(csv, steady_status_name(reading->status));
	csv_text(csv, reading_source(reading->source));
	csv_real(csv, reading->coverage);
	csv_text(csv, reading->cause);
	csv_text(csv, reading->detail);
	csv_text(csv, reading->remedy);
}

void event_info_json(json_t *json, const struct steady_event_info *event)
{
	json_add_text(json, "event", event->name);
	json_add_text(json, "kind", event->kind);
	json_add_text(json, "source", reading_source(event->source));
	json_add_text(json, "meaning", event->meaning);
	json_add_text(json, "cause", event->cause);
	json_add_text(json, "detail", event->detail);
	json_add_text(json, "remedy", event->remedy);
}

void event_info_csv(struct csv *csv, const struct steady_event_info *event)
{
	csv_text(csv, event->name);
	csv_text(csv, event->kind);
	csv_text(csv, reading_source(event->source));
	csv_text(csv, event->meaning);
	csv_text(csv, event->cause);
	csv_text(csv, event->detail);
	csv_text(csv, event->remedy);
}

static bool same_text(const char *a, const char *b)
{
	return strcmp(a ? a : "", b ? b : "") == 0;
}

const char *reading_unit(const struct steady_reading *reading)
{
	if (reading->status == STEADY_MISSING)
		return "";
	return same_text(reading->unit, "ns") ? "ms" : reading->unit;
}

struct short_text reading_value(const struct steady_reading *reading)
{
	if (reading->status == STEADY_MISSING)
		return (struct short_text){ "-" };
	if (same_text(reading->unit, "ns"))
		return text_decimal((double)reading->value / 1e6, 3);
	return text_count(reading->value);
}

enum text_style reading_style(enum steady_status status)
{
	if (status == STEADY_COUNTED)
		return TEXT_PLAIN;
	return status >= STEADY_PARTIAL ? TEXT_RED : TEXT_YELLOW;
}

static bool same_reason(const struct steady_reading *a, const struct steady_reading *b)
{
	return same_text(a->cause, b->cause) && same_text(a->detail, b->detail) &&
	       same_text(a->remedy, b->remedy);
}

/* Explain the first of @readings, and mark as @done each one that shares its reason. */
static void explain(FILE *out, const struct steady_reading *readings, bool *done, size_t count,
		    int width)
{
	struct draft draft;
	FILE *sentence = draft_open(&draft);

	for (size_t i = 0; i < count; i++) {
		if (same_reason(readings, &readings[i])) {
			fprintf(sentence, "%s%s", i ? ", " : "", readings[i].event);
			done[i] = true;
		}
	}
	fprintf(sentence, ": %s", readings->detail ? readings->detail : readings->cause);
	fputc('\n', out);
	text_wrap(out, draft_close(&draft), 0, 2, width);
	if (readings->remedy && *readings->remedy)
		text_wrap(out, readings->remedy, fprintf(out, "  Remedy: "), 2, width);
	free(draft.text);
}

void readings_explain(FILE *out, const struct steady_reading *readings, size_t count, int width)
{
	bool *done = cli_need(calloc(count + 1, sizeof(*done)));

	for (size_t i = 0; i < count; i++)
		if (readings[i].cause && !done[i])
			explain(out, readings + i, done + i, count - i, width);
	free(done);
}
