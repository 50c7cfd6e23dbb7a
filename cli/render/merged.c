#include "render/merged.h"

#include <math.h>
#include <stdlib.h>

#include "render/message.h"
#include "render/readings.h"
#include "render/table.h"

static double imbalance(const struct merged_event *event)
{
	return event->values.count ? event->imbalance : NAN;
}

static void add_event(json_t *json, const struct merged_event *event)
{
	json_t *row = json_add_object(json, NULL);

	reading_json(row, &event->total);
	json_add_count(row, "files", event->values.count);
	json_add_count_if(row, "total", event->total.status != STEADY_MISSING, event->total.value);
	json_add_count_if(row, "minimum", event->values.count, event->minimum);
	json_add_count_if(row, "median", event->values.count, event->median);
	json_add_count_if(row, "maximum", event->values.count, event->maximum);
	json_add_real(row, "imbalance", imbalance(event));
	json_add_text(row, "minimum_file", event->minimum_file);
	json_add_text(row, "maximum_file", event->maximum_file);
}

static void write_json(FILE *out, const struct merged *merged)
{
	json_t *json = json_document("report");
	json_t *list;

	json_add_count(json, "files", merged->file_count);
	list = json_add_list(json, "readings");
	for (size_t i = 0; i < merged->event_count; i++)
		add_event(list, &merged->events[i]);
	json_write(out, json);
}

static void write_csv(FILE *out, const struct merged *merged)
{
	struct csv csv = { .out = out };

	fputs(READING_CSV_HEADING
	      ",files,minimum,median,maximum,imbalance,minimum_file,maximum_file\n",
	      out);
	for (size_t i = 0; i < merged->event_count; i++) {
		const struct merged_event *event = &merged->events[i];

		reading_csv(&csv, &event->total);
		csv_count(&csv, event->values.count);
		csv_count_if(&csv, event->values.count, event->minimum);
		csv_count_if(&csv, event->values.count, event->median);
		csv_count_if(&csv, event->values.count, event->maximum);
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
					 .status = event->values.count ? STEADY_COUNTED
								       : STEADY_MISSING };
	bool mixed = __builtin_popcount(event->sources) > 1;

	table_text(table, total->event);
	table_style(table, TEXT_BOLD);
	table_text(table, reading_value(total).text);
	for (size_t i = 0; i < sizeof(figures) / sizeof(*figures); i++) {
		figure.value = figures[i];
		table_text(table, reading_value(&figure).text);
	}
	table_text(table, reading_unit(&figure));
	table_cell(table, event->values.count ? "%.2fx" : "-", event->imbalance);
	if (event->values.count && event->values.count < files)
		table_cell(table, "%s (values from %s)", steady_status_name(total->status),
			   text_count(event->values.count).text);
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
