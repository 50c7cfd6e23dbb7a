#include "base/csv.h"

#include <errno.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/file.h"
#include "base/utf8.h"

static bool is_blank(char character)
{
	return character == ' ' || (character >= '\t' && character <= '\r');
}

static bool is_formula(const char *text)
{
	return *text && strchr("=+-@\t\r", *text);
}

/* Unquote and trim, in place, the cell at @cursor. Return: the next one, or NULL after the last. */
static char *take_cell(char *cursor, char separator, char **cell)
{
	while (*cursor != separator && is_blank(*cursor))
		cursor++;

	char *end = *cell = cursor;

	if (*cursor == '"') {
		for (cursor++; *cursor && (*cursor != '"' || *++cursor == '"');)
			*end++ = *cursor++;
		cursor = strchrnul(cursor, separator);
	} else {
		while (*cursor && *cursor != separator)
			cursor++;
		for (end = cursor; end > *cell && is_blank(end[-1]);)
			end--;
	}
	cursor = *cursor ? cursor + 1 : NULL;
	*end = '\0';
	*cell += **cell == '\'' && is_formula(*cell + 1);
	return cursor;
}

/* Spreadsheets also save with semicolons or tabs. The first one outside quotes settles which. */
static char find_separator(const char *line)
{
	bool quoted = false;

	for (; *line; line++) {
		quoted ^= *line == '"';
		if (!quoted && (*line == ',' || *line == ';'))
			return *line;
	}
	return '\t';
}

static void split(struct csv_reader *csv, char *line)
{
	char *first = line;

	while (is_blank(*first))
		first++;
	/* Below the heading, "#N/A" or "#7" may be a row's first cell. */
	csv->is_comment = *first == '#' &&
			  (!csv->columns || is_blank(first[1]) || !strchr(first, csv->separator));
	if (csv->is_comment)
		line = first + 1;
	if (!csv->columns)
		csv->separator = find_separator(line);
	for (csv->count = 0; line && csv->count < CSV_MAX_CELLS;)
		line = take_cell(line, csv->separator, &csv->cells[csv->count++]);
	for (csv->filled = csv->count; csv->filled && !*csv->cells[csv->filled - 1];)
		csv->filled--;
}

/* A quoted cell may hold line ends, so a row goes on for as long as one is open. */
static bool read_row(struct csv_reader *csv)
{
	bool quoted = false;
	char *end = csv->text, before = csv->separator;

	do {
		if (!fgets(end, (int)(csv->text + sizeof(csv->text) - end), csv->file))
			return end > csv->text;
		csv->line++;
		for (; *end; end++) {
			if (*end == '"' && (quoted || before == csv->separator || before == '"'))
				quoted = !quoted;
			if (*end != ' ')
				before = *end;
		}
		csv->is_unended = end == csv->text || end[-1] != '\n';
	} while (quoted && csv->columns && !csv->is_unended);
	return true;
}

static int check_row(const struct csv_reader *csv)
{
	if (csv->line == 1 && csv->is_unended &&
	    strchr(csv->text, '\r') != strrchr(csv->text, '\r'))
		return error_set(csv->error, EINVAL, "malformed-file",
				 "%s ends its lines with CR alone; save it with LF or CRLF",
				 csv->path);
	if (!csv->is_unended || feof(csv->file))
		return 0;
	csv_malformed(csv, "it is too long, or is not text");
	return -EILSEQ;
}

int csv_read(struct csv_reader *csv)
{
	do {
		if (!read_row(csv))
			return ferror(csv->file) ? file_read_error(csv->error, errno, csv->path)
						 : 0;

		int status = check_row(csv);
		bool marked = csv->line == 1 && strncmp(csv->text, UTF8_BOM, strlen(UTF8_BOM)) == 0;

		if (status < 0)
			return status;
		split(csv, csv->text + (marked ? strlen(UTF8_BOM) : 0));
	} while (!csv->filled);
	if (csv->columns && !csv->is_comment &&
	    (csv->count < csv->columns || csv->filled > csv->columns))
		return csv_malformed(csv, "it has not as many fields as the heading");
	return 1;
}

const char *csv_cell(const struct csv_reader *csv, size_t index)
{
	return index < csv->count ? csv->cells[index] : "";
}

void csv_take_heading(struct csv_reader *csv)
{
	csv->columns = csv->filled;
	for (size_t i = 0; i < csv->columns; i++)
		for (char *space = csv->cells[i]; (space = strchr(space, ' '));)
			*space = '_';
}

size_t csv_find(const struct csv_reader *csv, const char *name)
{
	for (size_t i = 0; i < csv->filled; i++)
		if (strcasecmp(csv->cells[i], name) == 0)
			return i;
	return CSV_MAX_CELLS;
}

int csv_read_count(const struct csv_reader *csv, size_t index, uint64_t *count)
{
	const char *text = csv_cell(csv, index), *digit = text;
	uint64_t value = 0;

	for (; *digit >= '0' && *digit <= '9' && value <= (INT64_MAX - 9) / 10; digit++)
		value = 10 * value + (*digit - '0');
	*count = *text ? value : UINT64_MAX;
	/* Data frames write 12.0 in a column that has gaps. 12.000 may mean twelve thousand. */
	if (!*digit || (digit > text && strcmp(digit, ".0") == 0))
		return 0;
	return error_set(csv->error, EINVAL, "malformed-file",
			 "%s, line %zu: \"%.40s\" is not a whole number from 0 to 2^63", csv->path,
			 csv->line, text);
}

int csv_malformed(const struct csv_reader *csv, const char *fault)
{
	return error_set(csv->error, EINVAL, "malformed-file", "%s, line %zu: %s", csv->path,
			 csv->line, fault);
}

void csv_write_text(FILE *out, const char *text)
{
	const char *quote = text && strpbrk(text, ",\"\r\n") ? "\"" : "";

	if (!text)
		return;
	(void)fputs(quote, out);
	if (is_formula(text))
		(void)fputc('\'', out);
	for (; *text; text++) {
		if (*text == '"')
			(void)putc_unlocked('"', out);
		(void)putc_unlocked(*text, out);
	}
	(void)fputs(quote, out);
}
