#include "analysis/gate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "render/markdown.h"
#include "render/readings.h"
#include "render/table.h"

#define FALLS_SHOWN 3

enum outcome {
	PASSED,
	FAILED,
	RECORDED,
	UNDECIDED
};

static const struct {
	const char *word, *title;
	enum text_style style;
} outcomes[] = {
	[PASSED] = { "passed", "Passed", TEXT_GREEN },
	[FAILED] = { "failed", "Failed", TEXT_RED },
	[RECORDED] = { "recorded", "Recorded", TEXT_GREEN },
	[UNDECIDED] = { "undecided", "No verdict", TEXT_YELLOW },
};

/* The numbers of one row. */
struct cells {
	char before[64], after[64], difference[64], percent[64];
};

static enum outcome outcome_of(const struct gate *gate)
{
	if (gate->error)
		return UNDECIDED;
	return gate->recorded ? RECORDED : gate->comparison->passed ? PASSED : FAILED;
}

static double percent_of(const struct steady_change *change)
{
	if (change->after == change->before)
		return 0;
	return change->before ? 100 * (double)(int64_t)(change->after - change->before) /
					(double)change->before
			      : INFINITY;
}

static struct cells cells_of(const struct steady_change *change)
{
	bool fell = change->after < change->before;
	const char *sign = fell ? "-" : change->after > change->before ? "+" : "";
	uint64_t size = fell ? change->before - change->after : change->after - change->before;
	struct cells cells = { .percent = "new" };

	sprintf(cells.before, "%s%s", change->before_is_bound ? "<= " : "",
		text_count(change->before).text);
	sprintf(cells.after, "%s", text_count(change->after).text);
	sprintf(cells.difference, "%s%s%s", change->before_is_bound ? ">= " : "", sign,
		text_count(size).text);
	if (change->before_is_bound)
		cells.percent[0] = '\0';
	else if (isfinite(percent_of(change)))
		sprintf(cells.percent, "%s%s%%", sign,
			text_decimal(fabs(percent_of(change)), 2).text);
	return cells;
}

/* Show those that grew most, and the few that fell most: work may have moved from them. */
static bool is_shown(const struct gate *gate, size_t index)
{
	const struct steady_change *change = &gate->comparison->functions[index];

	return change->after > change->before
		       ? index < gate->top
		       : gate->comparison->function_count - index <= FALLS_SHOWN;
}

/* Return: the note at @index, or NULL after the last. */
static const char *note_at(const struct gate *gate, size_t index)
{
	size_t count = gate->comparison ? gate->comparison->note_count : 0;

	return index < count ? gate->comparison->notes[index] : index == count ? gate->note : NULL;
}

/* What follows the title and the name. It holds none of the user's text. */
static void write_summary(const struct gate *gate, FILE *out)
{
	const struct steady_comparison *comparison = gate->comparison;
	const char *separator = "";

	if (gate->recorded) {
		fprintf(out, "%s instructions.\n",
			text_count(steady_cost_instructions(gate->recorded)).text);
		return;
	}
	for (size_t i = 0; i < comparison->event_count; i++) {
		const struct steady_change *event = &comparison->events[i];
		struct cells cells = cells_of(event);

		if (event->over_limit || (comparison->passed && i == 0)) {
			fprintf(out, "%s%s %s", separator, event->name,
				event->before ? cells.percent : cells.difference);
			separator = " and ";
		}
	}
	fprintf(out, ", %s the limit of %g%%.\n", comparison->passed ? "within" : "over",
		gate->limit);
}

static void add_row(struct table *table, const struct steady_change *change)
{
	struct cells cells = cells_of(change);

	table_text(table, cells.before);
	table_text(table, cells.after);
	table_text(table, cells.difference);
	table_text(table, cells.percent);
	table_style(table, change->over_limit ? TEXT_RED : TEXT_PLAIN);
	if (change->object && *change->object)
		table_cell(table, "%s (%s)", change->name, change->object);
	else
		table_text(table, change->name);
	table_style(table, change->object ? TEXT_PLAIN : TEXT_BOLD);
}

static void write_rows(const struct gate *gate, const struct view *view)
{
	const struct steady_comparison *comparison = gate->comparison;
	struct table *table = table_new("rrrrl");
	size_t hidden = 0;

	table_heading(table, "before", "after", "change", "", "");
	for (size_t i = 0; i < comparison->event_count; i++)
		add_row(table, &comparison->events[i]);
	for (size_t i = 0; i < comparison->function_count; i++) {
		if (is_shown(gate, i))
			add_row(table, &comparison->functions[i]);
		else
			hidden++;
	}
	fputc('\n', view->out);
	table_finish(table, view->out, 2, view->colour);
	if (hidden)
		fprintf(view->out, "  Other functions that changed: %s\n", text_count(hidden).text);
}

static void write_text(const struct gate *gate, const struct view *view)
{
	enum outcome outcome = outcome_of(gate);

	text_write_styled(view->out, outcomes[outcome].title, outcomes[outcome].style,
			  view->colour);
	if (gate->name) {
		fputs(" \"", view->out);
		text_write(view->out, gate->name);
		fputc('"', view->out);
	}
	fputs(": ", view->out);
	write_summary(gate, view->out);
	if (gate->comparison)
		write_rows(gate, view);
	for (size_t i = 0; note_at(gate, i); i++) {
		fputs(i ? "" : "\n", view->out);
		text_wrap(view->out, note_at(gate, i), 0, 0, view->width);
	}
}

static void write_markdown_row(FILE *out, const struct steady_change *change)
{
	struct cells cells = cells_of(change);
	const char *bold = change->over_limit ? "**" : "";

	fputs("| ", out);
	if (change->object) {
		markdown_code(out, change->name, true);
		fputs(" | ", out);
		markdown_code(out, change->object, true);
	} else {
		fputs(change->name, out);
	}
	fprintf(out, " | %s | %s | %s | %s%s%s |\n", cells.before, cells.after, cells.difference,
		bold, cells.percent, bold);
}

static void write_markdown_rows(const struct gate *gate, FILE *out)
{
	const struct steady_comparison *comparison = gate->comparison;

	fputs("\n| Event | Before | After | Change | % |\n|---|--:|--:|--:|--:|\n", out);
	for (size_t i = 0; i < comparison->event_count; i++)
		write_markdown_row(out, &comparison->events[i]);
	if (comparison->function_count)
		fputs("\n| Function | Object | Before | After | Change | % |\n"
		      "|---|---|--:|--:|--:|--:|\n",
		      out);
	for (size_t i = 0; i < comparison->function_count; i++) {
		if (is_shown(gate, i))
			write_markdown_row(out, &comparison->functions[i]);
	}
}

static void write_markdown(const struct gate *gate, FILE *out)
{
	fprintf(out, "**%s**%s", outcomes[outcome_of(gate)].title, gate->name ? " " : "");
	if (gate->name)
		markdown_code(out, gate->name, false);
	fputs(": ", out);
	if (gate->error) {
		markdown_code(out, gate->error->message, false);
		fputc('\n', out);
	} else {
		write_summary(gate, out);
	}
	if (gate->comparison)
		write_markdown_rows(gate, out);
	for (size_t i = 0; note_at(gate, i); i++) {
		/* The user's text begins at the first quotation mark. */
		const char *note = note_at(gate, i), *quoted = strchrnul(note, '"');

		fprintf(out, "%s- %.*s", i ? "" : "\n", (int)(quoted - note), note);
		markdown_code(out, quoted, false);
		fputc('\n', out);
	}
	fputc('\n', out);
}

static void add_change(json_t *json, const struct steady_change *change)
{
	json_t *row = json_add_object(json, NULL);

	json_add_text(row, change->object ? "name" : "event", change->name);
	if (change->object)
		json_add_text(row, "object", change->object);
	json_add_count(row, "before", change->before);
	json_add_count(row, "after", change->after);
	if (change->object) {
		json_add_flag(row, "before_is_bound", change->before_is_bound);
	} else {
		json_add_real(row, "percent", percent_of(change));
		json_add_flag(row, "over_limit", change->over_limit);
	}
}

static void add_json(const struct gate *gate, json_t *json)
{
	const struct steady_comparison *comparison = gate->comparison;
	enum outcome outcome = outcome_of(gate);
	json_t *list;

	json_add_text(json, "outcome", outcomes[outcome].word);
	json_add_flag(json, "passed", outcome == PASSED || outcome == RECORDED);
	json_add_real(json, "limit", gate->limit);
	if (gate->error)
		finding_json(json, "error", gate->error);
	else
		json_add(json, "error", json_null());
	list = json_add_list(json, "events");
	for (size_t i = 0; comparison && i < comparison->event_count; i++)
		add_change(list, &comparison->events[i]);
	list = json_add_list(json, "changes");
	for (size_t i = 0; comparison && i < comparison->function_count; i++)
		add_change(list, &comparison->functions[i]);
	list = json_add_list(json, "notes");
	for (size_t i = 0; note_at(gate, i); i++)
		json_add_text(list, NULL, note_at(gate, i));
}

int gate_finish(const struct gate *gate, struct cli_call *call, json_t *json)
{
	/* Without a verdict, a file must still not keep an older one. */
	if (json) {
		add_json(gate, json);
		json_write(call->view.out, json);
	} else if (call->view.format == CLI_MARKDOWN) {
		write_markdown(gate, call->view.out);
	} else if (!gate->error) {
		write_text(gate, &call->view);
	} else if (call->has_output) {
		fprintf(call->view.out, "%s: ", outcomes[UNDECIDED].title);
		text_wrap(call->view.out, gate->error->message, 0, 0, 0);
	}
	if (gate->error && (call->view.format == CLI_TABLE || call->has_output))
		cli_report(CLI_UNMEASURED, gate->error);
	if (gate->error)
		return CLI_UNMEASURED;
	return outcome_of(gate) == FAILED ? CLI_OVER_LIMIT : CLI_OK;
}
