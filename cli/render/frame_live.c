/* A watch as a table that is redrawn in place. */
#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "render/draft.h"
#include "render/frame.h"
#include "render/readings.h"
#include "render/table.h"

#define ERASE_BELOW "\033[J"
#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define SCROLL_DOWN_TO "\033[1;%dr"
#define GO_TO_ROW "\033[%d;1H"
#define NO_WRAP "\033[?7l" /* so that each line takes one row */
#define WRAP "\033[?7h"
#define DOWN "\033D" /* scrolls at the bottom, and keeps the column */

static int rows_drawn;

static void add_value(struct table *table, const struct steady_reading *reading)
{
	table_text(table, reading_value(reading).text);
	table_style(table, reading_style(reading->status));
}

static void add_row(struct table *table, const struct frame *frame, const struct frame_part *part,
		    size_t index)
{
	const struct steady_reading *total = &part->totals[index], *delta = &part->deltas[index];
	const struct steady_reading *doubtful = delta->cause ? delta : total;
	const struct steady_metric *metric = frame_metric(part, index);
	struct steady_reading rate = *delta;

	rate.value = frame_whole_rate(frame, delta);
	if (part->where.cpu >= 0)
		table_cell(table, "%d", part->where.cpu);
	else
		table_text(table, frame->per_cpu ? "all" : NULL);
	table_text(table, frame->per_task ? frame_task(part).text : NULL);
	table_text(table, part->name.text);
	table_text(table, total->event);
	add_value(table, &rate);
	add_value(table, total);
	table_text(table, reading_unit(total));
	if (metric)
		table_cell(table, "%s %.2f%s", metric->name, metric->value, metric->unit);
	else
		table_text(table, NULL);
	if (doubtful->cause) {
		table_cell(table, "%s%s: %s, %.0f%% covered", doubtful == total ? "total " : "",
			   steady_status_name(doubtful->status), doubtful->cause,
			   100 * doubtful->coverage);
		table_style(table, reading_style(doubtful->status));
	}
	table_end_row(table);
}

static void write_table(FILE *out, const struct frame *frame, bool colour)
{
	struct table *table = table_new("rrllrrlll");
	unsigned long seconds = frame->interval->elapsed_ns / NS_PER_SECOND;

	fprintf(out, "%lu:%02lu:%02lu  ", seconds / 3600, seconds / 60 % 60, seconds % 60);
	text_write_styled(out, frame->scope, TEXT_BOLD, colour);
	fputc('\n', out);
	table_heading(table, "cpu", "task", "name", "event", "per second", "total", "", "", "");
	for (size_t part = 0; part < frame->part_count; part++)
		for (size_t i = 0; i < frame->event_count; i++)
			add_row(table, frame, &frame->parts[part], i);
	table_finish(table, out, 2, colour);
}

/* Cut @text to at most @limit lines, with no line feed after the last. Return: their number. */
static int clip(char *text, int limit)
{
	int lines = 1;

	for (text = strchr(text, '\n'); text[1] && lines < limit; text = strchr(text + 1, '\n'))
		lines++;
	*text = '\0';
	return lines;
}

/* The cursor rests below the table, and anything typed there is erased with it. */
static void draw_at_cursor(FILE *out, const char *table, int lines)
{
	if (rows_drawn)
		fprintf(out, "\r\033[%dA" ERASE_BELOW, rows_drawn);
	if (lines)
		fprintf(out, NO_WRAP "%s" WRAP "\n", table);
}

/* The command shares the terminal, so its output scrolls in the rows above the table. */
static void draw_at_bottom(FILE *out, const char *table, int lines, int rows)
{
	if (rows_drawn)
		fprintf(out, SAVE_CURSOR SCROLL_DOWN_TO GO_TO_ROW ERASE_BELOW RESTORE_CURSOR, rows,
			rows > rows_drawn ? rows - rows_drawn + 1 : rows);
	if (!lines)
		return;
	for (int i = 0; i < lines; i++)
		fputs(DOWN, out);
	fprintf(out, "\033[%dA" SAVE_CURSOR GO_TO_ROW, lines, rows - lines + 1);
	fprintf(out, NO_WRAP "%s" WRAP SCROLL_DOWN_TO RESTORE_CURSOR, table, rows - lines);
}

void frame_write_live(const struct view *view, const struct frame *frame, int rows)
{
	struct draft draft;
	char *table;
	int lines;

	write_table(draft_open(&draft), frame, view->colour);
	table = draft_close(&draft);
	lines = frame->last ? 0 : clip(table, frame->beside_command ? rows / 2 : rows - 1);
	if (frame->beside_command)
		draw_at_bottom(view->out, table, lines, rows);
	else
		draw_at_cursor(view->out, table, lines);
	rows_drawn = lines;
	if (frame->last) {
		fputs(table, view->out);
		readings_explain(view->out, frame->parts->totals, frame->event_count, view->width);
	}
	free(table);
}
