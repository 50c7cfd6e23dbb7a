#include "render/merged.h"

#include <math.h>
#include <stdlib.h>

#include "render/message.h"
#include "render/readings.h"
#include "render/table.h"

static json_t *figure_json(const struct merged_event *event, uint64_t value)
{
	return event->count ? json_count(value) : json_null();
}

static double imbalance(const struct merged_event *event)
{
	return event->count ? event->imbalance : NAN;
}

static json_t *event_json(const struct merged_event *event)
{
	json_t *object = reading_json(&event->total);

	json_object_set_new(object, "files", json_count(event->count));
	json_object_set_new(object, "total", json_copy(json_object_get(object, "value")));
	json_object_set_new(object, "minimum", figure_json(event, event->minimum));
	json_object_set_new(object, "median", figure_json(event, event->median));
	json_object_set_new(object, "maximum", figure_json(event, event->maximum));
	json_object_set_new(object, "imbalance", json_finite(imbalance(event)));
	json_object_set_new(object, "minimum_file", json_text(event->minimum_file));
	json_object_set_new(object, "maximum_file", json_text(event->maximum_file));
	return object;
}

static void write_json(FILE *out, const struct merged *merged)
{
	json_t *document = json_document("report"), *readings = json_array();

	for (size_t i = 0; i < merged->event_count; i++)
		json_array_append_new(readings, event_json(&merged->events[i]));
	json_object_set_new(document, "files", json_count(merged->file_count));
	json_object_set_new(document, "readings", readings);
	json_finish(document, out);
}

static void write_csv(FILE *out, const struct merged *merged)
{
	struct csv csv = { .out = out };

	fputs(READING_CSV_HEADING
	      ",files,minimum,median,maximum,imbalance,minimum_file,maximum_file\n",
	      out);
	for (size_t i = 0; i < merged->event_count; i++) {
		const struct merged_event *event = &merged->events[i];
		const uint64_t figures[] = { event->minimum, event->median, event->maximum };

		reading_csv(&csv, &event->total);
		csv_count(&csv, event->count);
		for (size_t j = 0; j < sizeof(figures) / sizeof(*figures); j++) {
			if (event->count)
				csv_count(&csv, figures[j]);
			else
				csv_text(&csv, NULL);
		}
		csv_real(&csv, imbalance(event));
		csv_text(&csv, event->minimum_file);
		csv_text(&csv, event->maximum_file);
		csv_end_row(&csv);
	}
}

static void add_row(struct table *table, const struct merged_event *event, size_t files)
{
	const uint64_t figures[] = { event->minimum, event->median, event->maximum };
	const struct steady_reading *total = &event->total;
	struct steady_reading figure = { .unit = total->unit,
					 .status = event->count ? STEADY_COUNTED : STEADY_MISSING };
	bool mixed = __builtin_popcount(event->sources) > 1;

	table_text(table, total->event);
	table_style(table, TEXT_BOLD);
	table_text(table, reading_value(total).text);
	for (size_t i = 0; i < sizeof(figures) / sizeof(*figures); i++) {
		figure.value = figures[i];
		table_text(table, reading_value(&figure).text);
	}
	table_text(table, reading_unit(&figure));
	table_cell(table, event->count ? "%.2fx" : "-", event->imbalance);
	if (event->count && event->count < files)
		table_cell(table, "%s (values from %s)", steady_status_name(total->status),
			   text_count(event->count).text);
	else
		table_text(table, steady_status_name(total->status));
	table_style(table, reading_style(total->status));
	table_text(table, mixed ? "mixed" : reading_source(total->source));
	table_text(table, event->minimum < event->maximum ? event->maximum_file : NULL);
}

static void write_table(const struct view *view, const struct merged *merged)
{
	struct steady_reading *totals = cli_need(calloc(merged->event_count + 1, sizeof(*totals)));
	struct table *table = table_new("lrrrrlrlll");

	fprintf(view->out, "%s result%s\n\n", text_count(merged->file_count).text,
		merged->file_count == 1 ? "" : "s");
	table_heading(table, "event", "total", "minimum", "median", "maximum", "", "imbalance",
		      "status", "source", "maximum in");
	for (size_t i = 0; i < merged->event_count; i++) {
		add_row(table, &merged->events[i], merged->file_count);
		totals[i] = merged->events[i].total;
	}
	table_finish(table, view->out, 0, view->colour);
	readings_explain(view->out, totals, merged->event_count, view->width);
	free(totals);
}

void merged_write(const struct view *view, const struct merged *merged)
{
	if (view->format == CLI_JSON)
		write_json(view->out, merged);
	else if (view->format == CLI_CSV)
		write_csv(view->out, merged);
	else
		write_table(view, merged);
}
