/* Calls by core, for a terminal. */
#include <stdlib.h>
#include <string.h>

#include "render/cores.h"

#define BAR_WIDTH 20
#define SLOWEST_SHOWN 10

static const char *const *marks; /* for the base, the explained and the unexplained time */

static void add_bar(struct table *table, const struct cores_row *row, uint64_t longest)
{
	const struct steady_calls *calls = row->calls;
	const uint64_t ends[] = { calls->base_ns, calls->typical_ns - calls->unexplained_ns,
				  calls->typical_ns };
	char bar[BAR_WIDTH * 4] = "", *end = bar;
	int drawn = 0;

	for (size_t part = 0; part < sizeof(ends) / sizeof(*ends); part++)
		for (; drawn + 0.5 < BAR_WIDTH * (double)ends[part] / (double)longest; drawn++)
			end = stpcpy(end, marks[part]);
	table_text(table, drawn ? bar : "|");
	table_style(table, calls->settle || cores_finding(row, 0) ? TEXT_YELLOW : TEXT_GREEN);
}

/* @table may be NULL. */
static void write_table(const struct view *view, struct table *table)
{
	if (!table)
		return;
	table_finish(table, view->out, 0, view->colour);
	fputc('\n', view->out);
}

/* Release @text, which may be NULL. */
static void write_paragraph(const struct view *view, const char *lead, char *text)
{
	if (text)
		text_wrap(view->out, text, fprintf(view->out, "%s", lead), 2, view->width);
	free(text);
}

static void write_findings(const struct view *view, const struct cores_row *row)
{
	const struct steady_finding *f;

	fprintf(view->out, "%s\n", row->heading);
	for (size_t i = 0; (f = cores_finding(row, i)); i++) {
		fputs("  ", view->out);
		text_write_styled(view->out, f->cause, TEXT_YELLOW, view->colour);
		fprintf(view->out, f->ns ? ": %s (%.0f%%)\n" : ": in other calls\n",
			text_duration(f->ns).text, 100 * f->share);
		text_wrap(view->out, f->detail, fprintf(view->out, "    "), 4, view->width);
		text_wrap(view->out, f->remedy, fprintf(view->out, "    "), 4, view->width);
	}
	write_paragraph(view, "  ", cores_remainder_text(row));
	fputc('\n', view->out);
}

void cores_write_text(const struct view *view, const struct steady_cores *cores,
		      uint64_t deadline_ns)
{
	static const char *const blocks[] = { "█", "▒", "·" }, *const plain[] = { "#", "+", "?" };

	marks = view->terminal && text_width(*blocks) == 1 ? blocks : plain;
	fputs("Calls of ", view->out);
	text_write_styled(view->out, cores->name, TEXT_BOLD, view->colour);
	write_paragraph(&(struct view){ .out = view->out }, " ", cores_run_text(cores));
	fputc('\n', view->out);
	if (!steady_cores_slowest(cores, 0)) {
		fputs("No call was recorded.\n", view->out);
		return;
	}
	table_finish(cores_time_table(cores, deadline_ns, add_bar), view->out, 0, view->colour);
	fprintf(view->out, "Bars: %s base  %s explained below  %s unexplained\n\n", marks[0],
		marks[1], marks[2]);
	write_table(view, cores_counter_table(cores));
	write_table(view, cores_event_table(cores));
	write_table(view, cores_slowest_table(cores, SLOWEST_SHOWN));
	for (struct cores_row row = { 0 }; cores_next_notable(cores, &row);)
		write_findings(view, &row);
	if (!cores_next_notable(cores, &(struct cores_row){ 0 }))
		fputs("No difference stands out from the noise.\n\n", view->out);
	for (size_t i = 0; i < cores->core_count + cores->event_count; i++)
		write_paragraph(view, "", cores_note_text(cores, i));
	write_paragraph(view, "", cores_deadline_text(cores, deadline_ns));
}
