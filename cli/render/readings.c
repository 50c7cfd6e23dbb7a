#include "render/readings.h"

#include <stdlib.h>
#include <string.h>

#include "render/message.h"

const char *reading_source(enum steady_source source)
{
	return source == STEADY_SOURCE_AUTO ? NULL : steady_source_name(source);
}

json_t *reading_json(const struct steady_reading *reading)
{
	bool missing = reading->status == STEADY_MISSING;

	return json_pack("{so so ss ss? so so so so so}", "event", json_text(reading->event),
			 "value", missing ? json_null() : json_count(reading->value), "status",
			 steady_status_name(reading->status), "source",
			 reading_source(reading->source), "coverage",
			 json_finite(reading->coverage), "cause", json_text(reading->cause),
			 "remedy", json_text(reading->remedy), "detail", json_text(reading->detail),
			 "unit", json_text(reading->unit));
}

json_t *readings_json(const struct steady_reading *readings, size_t count)
{
	json_t *array = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(array, reading_json(&readings[i]));
	return array;
}

json_t *metrics_json(const struct steady_metric *metrics, size_t count)
{
	json_t *array = json_array();

	for (const struct steady_metric *metric = metrics; metric < metrics + count; metric++) {
		bool missing = metric->status == STEADY_MISSING;

		json_array_append_new(array,
				      json_pack("{ss so ss ss}", "name", metric->name, "value",
						missing ? json_null() : json_finite(metric->value),
						"unit", metric->unit, "status",
						steady_status_name(metric->status)));
	}
	return array;
}

json_t *finding_json(const struct steady_error *finding)
{
	return json_pack("{so so so}", "cause", json_text(finding->cause), "detail",
			 json_text(finding->message), "remedy", json_text(finding->remedy));
}

void reading_csv(struct csv *csv, const struct steady_reading *reading)
{
	csv_text(csv, reading->event);
	if (reading->status == STEADY_MISSING)
		csv_text(csv, NULL);
	else
		csv_count(csv, reading->value);
	csv_text(csv, reading->unit);
	csv_text(csv, steady_status_name(reading->status));
	csv_text(csv, reading_source(reading->source));
	csv_real(csv, reading->coverage);
	csv_text(csv, reading->cause);
	csv_text(csv, reading->detail);
	csv_text(csv, reading->remedy);
}

json_t *event_info_json(const struct steady_event_info *event)
{
	return json_pack("{so so ss? so so so so}", "event", json_text(event->name), "kind",
			 json_text(event->kind), "source", reading_source(event->source), "meaning",
			 json_text(event->meaning), "cause", json_text(event->cause), "detail",
			 json_text(event->detail), "remedy", json_text(event->remedy));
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
	char *text = NULL;
	size_t size;
	FILE *sentence = cli_need(open_memstream(&text, &size));

	for (size_t i = 0; i < count; i++) {
		if (same_reason(readings, &readings[i])) {
			fprintf(sentence, "%s%s", i ? ", " : "", readings[i].event);
			done[i] = true;
		}
	}
	fprintf(sentence, ": %s", readings->detail ? readings->detail : readings->cause);
	fclose(sentence);
	fputc('\n', out);
	text_wrap(out, cli_need(text), 0, 2, width);
	if (readings->remedy && *readings->remedy)
		text_wrap(out, readings->remedy, fprintf(out, "  Remedy: "), 2, width);
	free(text);
}

void readings_explain(FILE *out, const struct steady_reading *readings, size_t count, int width)
{
	bool *done = cli_need(calloc(count + 1, sizeof(*done)));

	for (size_t i = 0; i < count; i++)
		if (readings[i].cause && !done[i])
			explain(out, readings + i, done + i, count - i, width);
	free(done);
}
