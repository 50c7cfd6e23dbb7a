/* Calls by core, for a terminal. */
#include <stdlib.h>
#include <string.h>

#include "render/cores.h"
#include "render/message.h"
#include "render/table.h"
#include "tools/cores/result.h"

#define BAR_WIDTH 20

enum {
	BASE,
	EXPLAINED,
	UNEXPLAINED
};

static const char *mark(const struct view *view, int part)
{
	static const char *const blocks[] = { "█", "▒", "·" }, *const plain[] = { "#", "+", "?" };

	return (view->terminal && text_width(*blocks) == 1 ? blocks : plain)[part];
}

static void add_bar(struct table *table, const struct view *view, const struct steady_calls *calls,
		    uint64_t longest)
{
	const uint64_t ends[] = { calls->base_ns, calls->typical_ns - calls->unexplained_ns,
				  calls->typical_ns };
	char bar[BAR_WIDTH * 4] = "", *end = bar;
	int drawn = 0;

	for (int part = BASE; part <= UNEXPLAINED; part++)
		for (; drawn + 0.5 < BAR_WIDTH * (double)ends[part] / (double)longest; drawn++)
			end = stpcpy(end, mark(view, part));
	table_text(table, drawn ? bar : "|");
}

static void add_label(struct table *table, const struct cores_row *row)
{
	if (row->opens_core)
		table_cell(table, "%d", row->core->cpu);
	else
		table_text(table, "");
	table_text(table, cores_row_label(row));
}

static void add_cells(struct table *table, const struct cores_row *row,
		      const struct cores_column *columns)
{
	add_label(table, row);
	for (; columns->heading; columns++)
		table_text(table, columns->cell(row).text);
}

static void write_times(const struct view *view, const struct steady_cores *cores)
{
	const struct cores_column *c = cores_time_columns;
	uint64_t longest = cores_longest_typical(cores);
	struct table *table = table_new("rlrrrrrl");

	table_heading(table, "cpu", "calls", c[0].heading, c[1].heading, c[2].heading, c[3].heading,
		      c[4].heading, "typical call");
	for (struct cores_row row = { 0 }; cores_next_row(cores, &row);) {
		add_cells(table, &row, c);
		add_bar(table, view, row.calls, longest);
		table_style(table, cores_row_is_notable(&row) ? TEXT_YELLOW : TEXT_GREEN);
	}
	table_finish(table, view->out, 0, view->colour);
	fprintf(view->out, "Bars: %s base  %s explained below  %s unexplained\n\n",
		mark(view, BASE), mark(view, EXPLAINED), mark(view, UNEXPLAINED));
}

static void write_account(const struct view *view, const struct steady_cores *cores)
{
	const struct cores_column *c = cores_account_columns;
	struct table *table = table_new("rlrrrrrrrrrr");

	table_heading(table, "cpu", "calls", c[0].heading, c[1].heading, c[2].heading, c[3].heading,
		      c[4].heading, c[5].heading, c[6].heading, c[7].heading, c[8].heading,
		      c[9].heading);
	for (struct cores_row row = { 0 }; cores_next_row(cores, &row);)
		add_cells(table, &row, c);
	table_finish(table, view->out, 0, view->colour);
	fputc('\n', view->out);
}

static void add_event_row(struct table *table, const struct steady_core *core, const char *name,
			  size_t event)
{
	table_cell(table, "%d", core->cpu);
	table_text(table, name);
	for (int phase = 0; phase < CALL_PHASES; phase++) {
		const struct steady_calls *calls = steady_core_calls(core, phase);
		uint64_t count = calls ? calls->events[event] : STEADY_UNKNOWN;

		table_text(table, known(count) ? text_count(count).text : calls ? "-" : "");
	}

	const struct steady_calls *empty = steady_core_calls(core, STEADY_PHASE_EMPTY);

	table_text(table, empty && known(empty->events[event])
				  ? text_count(empty->events[event]).text
				  : "");
}

static void write_events(const struct view *view, const struct steady_cores *cores)
{
	const struct steady_cores_event *event;
	struct table *table = NULL;

	for (size_t core = 0; core < cores->core_count; core++) {
		for (size_t i = 0; (event = steady_cores_event(cores, i)); i++) {
			if (event->cause)
				continue;
			if (!table) {
				table = table_new("rlrrrr");
				table_heading(table, "cpu", "event", "first", "warm", "after idle",
					      "empty probe");
			}
			add_event_row(table, steady_cores_core(cores, core), event->name, i);
		}
	}
	if (table) {
		table_finish(table, view->out, 0, view->colour);
		fputc('\n', view->out);
	}
}

/* Release @text, which may be NULL. */
static void write_paragraph(const struct view *view, const char *lead, char *text, int indent)
{
	if (!text)
		return;
	fputs(lead, view->out);
	text_wrap(view->out, text, (int)strlen(lead), indent, view->width);
	free(text);
}

static void write_findings(const struct view *view, const struct cores_row *row)
{
	const struct steady_finding *finding;

	fprintf(view->out, "CPU %d, %s: a typical call takes %s, against a base of %s\n",
		row->core->cpu, cores_row_label(row), text_duration(row->calls->typical_ns).text,
		text_duration(row->calls->base_ns).text);
	for (size_t i = 0; (finding = cores_next_finding(row, &i));) {
		fputs("  ", view->out);
		text_write_styled(view->out, finding->cause, TEXT_YELLOW, view->colour);
		fprintf(view->out, ": %s (%.0f%%)\n", text_duration(finding->ns).text,
			100 * finding->share);
		write_paragraph(view, "    ", cli_need(strdup(finding->detail)), 4);
		write_paragraph(view, "    ", cli_need(strdup(finding->remedy)), 4);
	}
	write_paragraph(view, "  ", cores_remainder_text(row), 2);
	fputc('\n', view->out);
}

static void write_notes(const struct view *view, const struct steady_cores *cores)
{
	const struct steady_core *core;
	char lead[32];

	for (size_t i = 0; (core = steady_cores_core(cores, i)); i++) {
		snprintf(lead, sizeof(lead), "CPU %d: ", core->cpu);
		write_paragraph(view, lead, cores_core_text(core), 2);
	}
	for (size_t i = 0; i < cores->event_count; i++)
		write_paragraph(view, "", cores_uncounted_text(cores, i), 2);
}

void cores_write_text(const struct view *view, const struct steady_cores *cores)
{
	bool notable = false;

	fputs("Calls of ", view->out);
	text_write_styled(view->out, cores->name, TEXT_BOLD, view->colour);
	write_paragraph(&(struct view){ .out = view->out }, " ", cores_run_text(cores), 0);
	fputc('\n', view->out);
	if (!cores_next_row(cores, &(struct cores_row){ 0 })) {
		fputs("No call was recorded.\n", view->out);
		return;
	}
	write_times(view, cores);
	write_account(view, cores);
	write_events(view, cores);
	for (struct cores_row row = { 0 }; cores_next_row(cores, &row);) {
		if (cores_row_is_notable(&row)) {
			write_findings(view, &row);
			notable = true;
		}
	}
	if (!notable)
		fputs("No difference stands out from the noise.\n\n", view->out);
	write_notes(view, cores);
}
