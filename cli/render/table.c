#include "render/table.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/html.h"
#include "render/message.h"

#define GAP 2
#define MAX_PADDED_WIDTH 64 /* one very long name must not push every row aside */

struct cell {
	char *text;
	int width;
	enum text_style style;
};

struct table {
	const char *alignment;
	size_t columns;
	bool has_heading;
	ARRAY(struct cell) cells;
};

struct table *table_new(const char *alignment)
{
	struct table *table = cli_need(calloc(1, sizeof(*table)));

	table->alignment = alignment;
	table->columns = strlen(alignment);
	return table;
}

static void add(struct table *table, char *text)
{
	cli_append(&table->cells, text, text ? text_width(text) : 0, TEXT_PLAIN);
}

void table_text(struct table *table, const char *text)
{
	add(table, text && *text ? cli_need(strdup(text)) : NULL);
}

void table_cell(struct table *table, const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	va_end(arguments);
	add(table, cli_need(text));
}

void table_title(struct table *table, const char *title)
{
	table_text(table, title);
	table_style(table, TEXT_DIM);
	table->has_heading = true;
}

void table_titles(struct table *table, const char *const *titles)
{
	for (size_t i = 0; i < table->columns; i++)
		table_title(table, titles[i]);
}

void table_style(struct table *table, enum text_style style)
{
	table->cells.items[table->cells.count - 1].style = style;
}

void table_end_row(struct table *table)
{
	while (table->cells.count % table->columns)
		add(table, NULL);
}

static int column_width(const struct table *table, size_t column)
{
	bool used = false;
	int width = 0;

	for (size_t i = column; i < table->cells.count; i += table->columns) {
		int own = table->cells.items[i].width;

		used |= own && (i != column || !table->has_heading);
		if (own > width)
			width = own < MAX_PADDED_WIDTH ? own : MAX_PADDED_WIDTH;
	}
	return used ? width : 0;
}

/* Spaces are held back until there is text to follow them, so that no line ends in any. */
static void write_row(const struct table *table, const struct cell *row, const int *widths,
		      FILE *out, int owed, bool colour)
{
	for (size_t i = 0; i < table->columns; i++) {
		int padding = widths[i] > row[i].width ? widths[i] - row[i].width : 0;
		int before = table->alignment[i] == 'r' ? padding : 0;

		if (!widths[i])
			continue;
		owed += before;
		if (row[i].width) {
			for (; owed > 0; owed--)
				putc_unlocked(' ', out);
			text_write_styled(out, row[i].text, row[i].style, colour);
		}
		owed += padding - before + GAP;
	}
	fputc('\n', out);
}

/* Return: the width of each column, for release(). */
static int *measure(struct table *table)
{
	int *widths = cli_need(calloc(table->columns, sizeof(*widths)));

	table_end_row(table);
	for (size_t i = 0; i < table->columns; i++)
		widths[i] = column_width(table, i);
	return widths;
}

static void release(struct table *table, int *widths)
{
	for (size_t i = 0; i < table->cells.count; i++)
		free(table->cells.items[i].text);
	free(table->cells.items);
	free(table);
	free(widths);
}

void table_finish(struct table *table, FILE *out, int indent, bool colour)
{
	int *widths = measure(table);

	for (size_t i = 0; i < table->cells.count; i += table->columns)
		write_row(table, table->cells.items + i, widths, out, indent, colour);
	release(table, widths);
}

void table_finish_html(struct table *table, FILE *out)
{
	int *widths = measure(table);

	fputs("<table>", out);
	for (size_t i = 0; i < table->cells.count; i++) {
		size_t column = i % table->columns;

		if (!column)
			fputs("\n<tr>", out);
		if (!widths[column])
			continue;
		fprintf(out, "<%s style=text-align:%s>",
			i == column && table->has_heading ? "th" : "td",
			table->alignment[column] == 'r' ? "right" : "left");
		html_write_text(out, table->cells.items[i].text ?: "");
	}
	fputs("</table>\n", out);
	release(table, widths);
}
