/* Aligned columns. A column with nothing in it, its heading aside, is left out. */
#ifndef CLI_RENDER_TABLE_H
#define CLI_RENDER_TABLE_H

#include "render/text.h"

struct table;

/* @alignment has an "l" or an "r" for each column. */
struct table *table_new(const char *alignment);
/* Add the first row, with one string for each column. */
#define table_heading(table, ...) table_titles(table, (const char *const[]){ __VA_ARGS__ })
void table_titles(struct table *table, const char *const *titles);
/* The same, a column at a time. */
void table_title(struct table *table, const char *title);
/* Add the next cell; a row ends when it is full. Any text is safe, as in text_write(). */
void table_cell(struct table *table, const char *format, ...) __attribute__((format(printf, 2, 3)));
void table_text(struct table *table, const char *text); /* may be NULL */
/* Set the style of the last cell. */
void table_style(struct table *table, enum text_style style);
/* Leave the rest of the current row empty. */
void table_end_row(struct table *table);
/* Write each row after @indent spaces, and release @table. */
void table_finish(struct table *table, FILE *out, int indent, bool colour);
/* Write it as an HTML table instead, and release it. */
void table_finish_html(struct table *table, FILE *out);

#endif
