#include "render/checkup.h"

#include <stdlib.h>
#include <string.h>

#include "render/message.h"
#include "render/readings.h"
#include "render/table.h"

#define INDENT 2
#define DEFAULT_WIDTH 100

static const struct {
	const char *name, *heading;
} topics[] = {
	[STEADY_TOPIC_COUNTING] = { "counting", "Findings" },
	[STEADY_TOPIC_TIMING] = { "timing", "For timing work" },
};

static int width_of(const struct view *view)
{
	return view->width ? view->width : DEFAULT_WIDTH;
}

static void write_heading(const struct view *view, const char *heading)
{
	text_write_styled(view->out, heading, TEXT_BOLD, view->colour);
	fputc('\n', view->out);
}

static void write_capabilities(const struct view *view, const struct steady_checkup *checkup)
{
	struct table *table = table_new("ll");

	write_heading(view, "What you can count here");
	for (size_t i = 0; i < checkup->capability_count; i++) {
		const struct steady_capability *capability = &checkup->capabilities[i];

		table_text(table, capability->what);
		if (capability->cause)
			table_cell(table, "no (%s)", capability->cause);
		else
			table_text(table, steady_source_name(capability->source));
		table_style(table, capability->cause ? TEXT_RED : TEXT_GREEN);
	}
	table_finish(table, view->out, INDENT, view->colour);
}

static void write_core_types(const struct view *view, const struct steady_checkup *checkup)
{
	struct table *table = table_new("lll");

	fputc('\n', view->out);
	write_heading(view, "Hardware counters");
	for (size_t i = 0; i < checkup->core_type_count; i++) {
		const struct steady_core_type *type = &checkup->core_types[i];

		table_text(table, type->name);
		table_cell(table, "CPUs %s", type->cpus);
		if (type->counters)
			table_cell(table, "%u of %u free now", type->free_counters, type->counters);
		else
			table_text(table, "could not be tried");
	}
	table_finish(table, view->out, INDENT, view->colour);
}

static void write_finding(const struct view *view, const struct steady_diagnosis *finding)
{
	const int indent = 2 * INDENT, width = width_of(view);
	FILE *out = view->out;

	fprintf(out, "%*s", INDENT, "");
	text_write_styled(out, finding->cause, TEXT_YELLOW, view->colour);
	text_wrap(out, finding->detail, INDENT + text_width(finding->cause) + fprintf(out, ": "),
		  indent, width);
	if (!*finding->remedy)
		return;

	/* A command gets a line to itself, never wrapped, so that it can be pasted. */
	char *prose = cli_need(strdup(finding->remedy));
	char *opening = finding->command ? strchr(prose, '`') : NULL;

	if (opening && !opening[strlen(finding->command) + 2]) {
		while (opening > prose && opening[-1] == ' ')
			opening--;
		*opening = '\0';
	}
	text_wrap(out, prose, fprintf(out, "%*sRemedy:%s", indent, "", *prose ? " " : ""), indent,
		  width);
	free(prose);
	if (finding->command) {
		fprintf(out, "%*s", indent + INDENT, "");
		write_heading(view, finding->command);
	}
}

static void write_topic(const struct view *view, const struct steady_checkup *checkup,
			enum steady_topic topic)
{
	bool any = false;

	fputc('\n', view->out);
	write_heading(view, topics[topic].heading);
	for (size_t i = 0; i < checkup->finding_count; i++) {
		if (checkup->findings[i].topic == topic) {
			write_finding(view, &checkup->findings[i]);
			any = true;
		}
	}
	if (!any)
		fprintf(view->out, "%*snothing found\n", INDENT, "");
}

static void write_events(const struct view *view, const struct steady_checkup *checkup)
{
	struct table *table = table_new("lll");

	fputc('\n', view->out);
	write_heading(view, checkup->events_in_full ? "Your events can be counted in full"
						    : "Your events cannot all be counted in full");
	for (size_t i = 0; i < checkup->event_count; i++) {
		const struct steady_reading *event = &checkup->events[i];

		table_text(table, event->event);
		table_text(table, steady_status_name(event->status));
		table_style(table, reading_style(event->status));
		table_text(table, reading_source(event->source));
	}
	table_finish(table, view->out, INDENT, view->colour);
	readings_explain(view->out, checkup->events, checkup->event_count, width_of(view));
}

void checkup_write(const struct view *view, const struct steady_checkup *checkup)
{
	write_capabilities(view, checkup);
	if (checkup->core_type_count)
		write_core_types(view, checkup);
	write_topic(view, checkup, STEADY_TOPIC_COUNTING);
	write_topic(view, checkup, STEADY_TOPIC_TIMING);
	if (checkup->event_count)
		write_events(view, checkup);
}

static void add_capabilities(json_t *json, const struct steady_checkup *checkup)
{
	json_t *list = json_add_list(json, "capabilities");

	for (size_t i = 0; i < checkup->capability_count; i++) {
		const struct steady_capability *capability = &checkup->capabilities[i];
		json_t *row = json_add_object(list, NULL);

		json_add_text(row, "name", capability->name);
		json_add_text(row, "what", capability->what);
		json_add_text(row, "source", reading_source(capability->source));
		json_add_text(row, "cause", capability->cause);
	}
}

static void add_core_types(json_t *json, const struct steady_checkup *checkup)
{
	json_t *list = json_add_list(json, "core_types");

	for (size_t i = 0; i < checkup->core_type_count; i++) {
		const struct steady_core_type *type = &checkup->core_types[i];
		json_t *row = json_add_object(list, NULL);

		json_add_text(row, "name", type->name);
		json_add_text(row, "cpus", type->cpus);
		json_add_count_if(row, "counters", type->counters, type->counters);
		json_add_count_if(row, "free_counters", type->counters, type->free_counters);
	}
}

static void add_findings(json_t *json, const struct steady_checkup *checkup)
{
	json_t *list = json_add_list(json, "findings");

	for (size_t i = 0; i < checkup->finding_count; i++) {
		const struct steady_diagnosis *finding = &checkup->findings[i];
		json_t *row = json_add_object(list, NULL);

		json_add_text(row, "cause", finding->cause);
		json_add_text(row, "detail", finding->detail);
		json_add_text(row, "remedy", finding->remedy);
		json_add_text(row, "command", finding->command);
		json_add_text(row, "topic", topics[finding->topic].name);
	}
}

void checkup_write_json(FILE *out, const struct steady_checkup *checkup)
{
	json_t *json = json_document("doctor");
	json_t *list;

	add_capabilities(json, checkup);
	add_core_types(json, checkup);
	add_findings(json, checkup);
	list = json_add_list(json, "events");
	for (size_t i = 0; i < checkup->event_count; i++)
		forecast_json(json_add_object(list, NULL), &checkup->events[i]);
	json_add_flag(json, "events_in_full", checkup->events_in_full);
	json_write(out, json);
}
