#include "analysis/compare_output.h"

#include <math.h>
#include <string.h>

#include "render/json.h"
#include "render/markdown.h"
#include "render/readings.h"
#include "render/table.h"

#define SHELL_NOTE "The commands ran in /bin/sh, and the cost of an idle shell is left out.\n"

const struct compared_count *compared_find(const struct compared *compared, const char *event)
{
	for (size_t i = 0; compared && i < compared->counts.count; i++) {
		if (strcmp(compared->counts.items[i].event, event) == 0)
			return &compared->counts.items[i];
	}
	return NULL;
}

/* Return: the command with the fewest instructions, or NULL if none was counted. */
static const struct compared *cheapest(const struct comparison *comparison)
{
	const struct compared *best = NULL;
	double least = INFINITY;

	for (size_t i = 0; i < comparison->count; i++) {
		const struct compared_count *count =
			compared_find(&comparison->commands[i], "instructions");

		if (count && count->value < least) {
			best = &comparison->commands[i];
			least = count->value;
		}
	}
	return best;
}

/* Return: NaN if there is nothing to divide by. */
static double ratio(const struct compared_count *count, const struct compared *reference)
{
	const struct compared_count *unit = compared_find(reference, count->event);

	return unit && unit->value > 0 ? count->value / unit->value : NAN;
}

/* Return: the text of a row's last three cells. */
static void numbers(const struct compared_count *count, const struct compared *reference,
		    struct short_text cells[3])
{
	double times = ratio(count, reference);

	cells[0] = text_count(llround(count->value));
	cells[1] = isnan(times) ? (struct short_text){ "" } : text_decimal(times, 3);
	cells[2] = (struct short_text){ "" };
	if (count->spread > 0)
		snprintf(cells[2].text, sizeof(cells[2].text), "%.40s%%",
			 text_decimal(count->spread, 2).text);
}

static void write_row(struct table *table, FILE *out, const char *command, const char *event,
		      const struct short_text cells[3])
{
	if (table) {
		table_text(table, command);
		table_text(table, event);
		for (int i = 0; i < 3; i++)
			table_text(table, cells[i].text);
		return;
	}
	fputs("| ", out);
	markdown_code(out, command, true);
	fprintf(out, " | %s | %s | %s | %s |\n", event, cells[0].text, cells[1].text,
		cells[2].text);
}

/* The rows of one event stand together. With no @table, they are Markdown. */
static void write_rows(const struct comparison *comparison, struct table *table, FILE *out)
{
	const struct compared *reference = cheapest(comparison);

	for (size_t i = 0; reference && i < reference->counts.count; i++) {
		const char *event = reference->counts.items[i].event;

		for (size_t j = 0; j < comparison->count; j++) {
			const struct compared *compared = &comparison->commands[j];
			const struct compared_count *count = compared_find(compared, event);
			struct short_text cells[3] = { { "missing" } };

			if (count)
				numbers(count, reference, cells);
			write_row(table, out, compared->command, event, cells);
		}
	}
}

static json_t *command_json(const struct compared *compared, const struct compared *reference)
{
	json_t *json = json_object(), *events = json_array();

	for (size_t i = 0; i < compared->counts.count; i++) {
		const struct compared_count *count = &compared->counts.items[i];
		json_t *event = json_object();

		json_add_text(event, "event", count->event);
		json_add_count(event, "value", llround(count->value));
		json_add_real(event, "ratio", ratio(count, reference));
		json_add_real(event, "spread", count->spread);
		json_array_append_new(events, event);
	}
	json_add_text(json, "command", compared->command);
	json_add(json, "events", events);
	if (compared->error.code)
		finding_json(json, "error", &compared->error);
	else
		json_add(json, "error", json_null());
	return json;
}

static void write_json(const struct comparison *comparison, FILE *out)
{
	json_t *json = json_document("compare"), *commands = json_array();

	for (size_t i = 0; i < comparison->count; i++)
		json_array_append_new(commands,
				      command_json(&comparison->commands[i], cheapest(comparison)));
	json_add(json, "shell", json_boolean(comparison->in_shell));
	json_add(json, "commands", commands);
	json_write(out, json);
}

void comparison_write(const struct comparison *comparison, const struct view *view)
{
	if (view->format == CLI_JSON) {
		write_json(comparison, view->out);
		return;
	}
	if (view->format == CLI_MARKDOWN) {
		fputs("| command | event | count | ratio | spread |\n|---|---|--:|--:|--:|\n",
		      view->out);
		write_rows(comparison, NULL, view->out);
	} else {
		struct table *table = table_new("llrrr");

		table_heading(table, "command", "event", "count", "ratio", "spread");
		write_rows(comparison, table, view->out);
		table_finish(table, view->out, 0, view->colour);
	}
	if (comparison->in_shell)
		fputs("\n" SHELL_NOTE, view->out);
}
