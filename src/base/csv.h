/* Reading CSV as programs and spreadsheets save it, and writing text into it. */
#ifndef BASE_CSV_H
#define BASE_CSV_H

#include <stdio.h>
#include <steadycount.h>

#define CSV_MAX_LINE 16384
#define CSV_MAX_CELLS 256

/* Start with only @file, @path and @error set. */
struct csv_reader {
	FILE *file;
	const char *path;
	struct steady_error *error;
	size_t line;
	size_t columns; /* of the heading; 0 until csv_take_heading() */
	char separator;
	bool is_comment; /* the line began with "#", which is not part of its first cell */
	bool is_unended; /* it is the last, and has no line end */
	size_t count;	 /* of its cells */
	size_t filled;	 /* the same, without the empty ones that spreadsheets pad it with */
	char *cells[CSV_MAX_CELLS];
	char text[CSV_MAX_LINE];
};

/*
 * Read the next line that is not blank. Return: 1, 0 at the end, or a negative errno value, which
 * is -EILSEQ if the line is too long or is not text.
 */
int csv_read(struct csv_reader *csv);
/* Return: a cell of the line, trimmed and unquoted; "" beyond its end. */
const char *csv_cell(const struct csv_reader *csv, size_t index);
/* Take the line as the heading, with "_" for spaces. Later rows must have as many cells. */
void csv_take_heading(struct csv_reader *csv);
/* Return: the first cell of the line that is @name, in any letter case, or else CSV_MAX_CELLS. */
size_t csv_find(const struct csv_reader *csv, const char *name);
/* Store a cell's whole number, or UINT64_MAX if it is empty. Return: 0 or -EINVAL. */
int csv_read_count(const struct csv_reader *csv, size_t index, uint64_t *count);
/* Describe a @fault of the line. Return: -EINVAL. */
int csv_malformed(const struct csv_reader *csv, const char *fault);

/*
 * Write @text, which may be NULL, as one cell. What a spreadsheet would take for a formula gets a
 * "'" in front, which csv_read() drops.
 */
void csv_write_text(FILE *out, const char *text);

#endif
