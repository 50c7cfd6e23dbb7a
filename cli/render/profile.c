#include "render/profile.h"

#include <string.h>

#include "render/csv.h"
#include "render/table.h"

void profile_json(json_t *json, const struct profile_rows *rows)
{
	json_t *list = json_add_list(json, rows->by_line ? "lines" : "functions");

	for (size_t i = 0; i < rows->count; i++) {
		const struct steady_profile_row *row = &rows->items[i];
		json_t *object = json_add_object(list, NULL);

		json_add_text(object, "name", row->name);
		json_add_text(object, "object", row->object);
		json_add_count(object, "instructions", row->instructions);
		if (rows->by_line) {
			json_add_text(object, "file", row->file);
			json_add_count_if(object, "line", row->file, row->line);
		}
	}
}

void profile_write_csv(FILE *out, const struct profile_rows *rows)
{
	struct csv csv = { .out = out };

	fputs(rows->by_line ? "name,object,instructions,file,line\n" : "name,object,instructions\n",
	      out);
	for (const struct steady_profile_row *row = rows->items; row < rows->items + rows->count;
	     row++) {
		csv_text(&csv, row->name);
		csv_text(&csv, row->object);
		csv_count(&csv, row->instructions);
		if (rows->by_line) {
			csv_text(&csv, row->file);
			csv_count_if(&csv, row->file, row->line);
		}
		csv_end_row(&csv);
	}
}

static void add_share(struct table *table, uint64_t instructions, uint64_t total)
{
	table_text(table, text_count(instructions).text);
	table_cell(table, "%s%%", text_decimal(100 * (double)instructions / (double)total, 1).text);
}

static bool has_tail(const char *path, const char *tail)
{
	ssize_t start = (ssize_t)strlen(path) - (ssize_t)strlen(tail);

	return start >= 0 && strcmp(path + start, tail) == 0 && (!start || path[start - 1] == '/');
}

/* Return: the shortest end of @path, in whole folders, that no other file of @rows has. */
static const char *distinct_tail(const char *path, const struct profile_rows *rows)
{
	const char *tail = basename(path);

	for (size_t i = 0; i < rows->count; i++) {
		const char *other = rows->items[i].file;

		while (tail > path && other && other != path && has_tail(other, tail)) {
			for (tail--; tail > path && tail[-1] != '/';)
				tail--;
		}
	}
	return tail;
}

/* The name comes last, as a C++ one can be longer than the terminal is wide. */
void profile_write_table(const struct view *view, const struct profile_rows *rows, size_t top,
			 uint64_t total)
{
	struct table *table = table_new("rrlll");
	uint64_t rest = total;

	table_heading(table, "instructions", "share", "line", "object", "function");
	for (size_t i = 0; i < rows->count && i < top; i++) {
		const struct steady_profile_row *row = &rows->items[i];

		add_share(table, row->instructions, total);
		if (row->file)
			table_cell(table, "%s:%u", distinct_tail(row->file, rows), row->line);
		else
			table_text(table, NULL);
		table_text(table, basename(row->object));
		table_text(table, row->name);
		rest -= row->instructions;
	}
	if (rows->count > top) {
		add_share(table, rest, total);
		table_text(table, NULL);
		table_text(table, NULL);
		table_cell(table, "(%s more)", text_count(rows->count - top).text);
		table_style(table, TEXT_DIM);
	}
	fputc('\n', view->out);
	table_finish(table, view->out, 2, view->colour);
}

void profile_write_finding(const struct view *view, const struct steady_error *finding)
{
	fputc('\n', view->out);
	text_wrap(view->out, finding->message, 0, 0, view->width);
	text_wrap(view->out, finding->remedy, fprintf(view->out, "  Remedy: "), 4, view->width);
}
