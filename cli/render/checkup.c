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

static json_t *capability_json(const struct steady_capability *capability)
{
	return json_pack("{ss ss ss? ss?}", "name", capability->name, "what", capability->what,
			 "source", reading_source(capability->source), "cause", capability->cause);
}

static json_t *core_type_json(const struct steady_core_type *type)
{
	return json_pack("{so ss so so}", "name", json_text(type->name), "cpus", type->cpus,
			 "counters", type->counters ? json_count(type->counters) : json_null(),
			 "free_counters",
			 type->counters ? json_count(type->free_counters) : json_null());
}

static json_t *diagnosis_json(const struct steady_diagnosis *finding)
{
	return json_pack("{ss so so so ss}", "cause", finding->cause, "detail",
			 json_text(finding->detail), "remedy", json_text(finding->remedy),
			 "command", json_text(finding->command), "topic",
			 topics[finding->topic].name);
}

static json_t *forecast_json(const struct steady_reading *event)
{
	json_t *forecast = reading_json(event);

	/* Nothing was measured. */
	json_object_del(forecast, "value");
	json_object_del(forecast, "coverage");
	return forecast;
}

static json_t *add_array(json_t *document, const char *key)
{
	json_t *array = json_array();

	json_object_set_new(document, key, array);
	return array;
}

json_t *checkup_json(const struct steady_checkup *checkup)
{
	json_t *document = json_document("doctor");
	json_t *capabilities = add_array(document, "capabilities");
	json_t *core_types = add_array(document, "core_types");
	json_t *findings = add_array(document, "findings");
	json_t *events = add_array(document, "events");

	for (size_t i = 0; i < checkup->capability_count; i++)
		json_array_append_new(capabilities, capability_json(&checkup->capabilities[i]));
	for (size_t i = 0; i < checkup->core_type_count; i++)
		json_array_append_new(core_types, core_type_json(&checkup->core_types[i]));
	for (size_t i = 0; i < checkup->finding_count; i++)
		json_array_append_new(findings, diagnosis_json(&checkup->findings[i]));
	for (size_t i = 0; i < checkup->event_count; i++)
		json_array_append_new(events, forecast_json(&checkup->events[i]));
	json_object_set_new(document, "events_in_full", json_boolean(checkup->events_in_full));
	return document;
}
