/* Reading what save.c writes, or any CSV with the columns "cpu" and "ns". */
#include "base/cpus.h"
#include "base/error.h"
#include "base/file.h"
#include "base/utf8.h"
#include "tools/cores/explain.h"
#include "tools/cores/schema.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MAX_LINE 16384
#define MAX_COLUMNS (SAMPLE_WORDS + MAX_EVENTS)

struct reader {
	struct result *result;
	const char *path;
	struct steady_error *error;
	size_t line;
	bool titled;
	uint64_t promised; /* samples */
	char *cells[MAX_COLUMNS + 1];
	size_t cell_count, filled_count; /* the latter leaves out empty cells at the end */
	size_t words[MAX_COLUMNS];	 /* the word of a row that each column fills */
	size_t column_count;		 /* 0 until the heading */
	int indexes[MAX_EVENTS];
	size_t event_count;
	struct cpus seen;
	char separator;
};

static int malformed(const struct reader *reader, const char *fault)
{
	return error_set(reader->error, EINVAL, "malformed-file", "%s, line %zu: %s", reader->path,
			 reader->line, fault);
}

static bool is_blank(char character)
{
	return character == ' ' || (character >= '\t' && character <= '\r');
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
	return cursor;
}

static void split(struct reader *reader, char *line)
{
	/* Spreadsheets also save with semicolons or tabs. The heading settles which. */
	if (!reader->column_count)
		reader->separator = *(strpbrk(line, ",;") ?: "\t");
	for (reader->cell_count = 0; line && reader->cell_count <= MAX_COLUMNS;)
		line = take_cell(line, reader->separator, &reader->cells[reader->cell_count++]);
	/* Spreadsheets pad every line to the same width. */
	reader->filled_count = reader->cell_count;
	while (reader->filled_count && !*reader->cells[reader->filled_count - 1])
		reader->filled_count--;
}

static const char *cell(const struct reader *reader, size_t index)
{
	return index < reader->cell_count ? reader->cells[index] : "";
}

/* An empty cell is an unknown figure. */
static int read_figure(const struct reader *reader, size_t index, uint64_t *figure)
{
	const char *text = cell(reader, index), *digit = text;
	uint64_t value = 0;

	for (; *digit >= '0' && *digit <= '9' && value <= (INT64_MAX - 9) / 10; digit++)
		value = 10 * value + (*digit - '0');
	*figure = *text ? value : STEADY_UNKNOWN;
	if (!*digit)
		return 0;
	return error_set(reader->error, EINVAL, "malformed-file",
			 "%s, line %zu: \"%.40s\" is not a whole number from 0 to 2^63",
			 reader->path, reader->line, text);
}

/* Names that a later release may add are passed over. */
static int read_figures(const struct reader *reader, size_t first, const struct field *fields,
			void *structure)
{
	int status = 0;

	for (size_t i = first; i < reader->cell_count && status == 0; i += 2) {
		const struct field *field = field_find(fields, cell(reader, i));

		if (field)
			status = read_figure(reader, i + 1, field_in(field, structure));
	}
	return status;
}

static int read_title(struct reader *reader)
{
	uint64_t format;

	reader->titled = true;
	if (read_figure(reader, 1, &format) == 0 && format == SAMPLES_FORMAT)
		return 0;
	return error_set(reader->error, EINVAL, "malformed-file",
			 "%s has format %.20s, and this release reads format %d", reader->path,
			 cell(reader, 1), SAMPLES_FORMAT);
}

static int read_core(struct reader *reader, bool is_idle_state)
{
	uint64_t cpu;

	if (read_figure(reader, 1, &cpu) < 0 || cpu >= CPUS_MAX)
		return malformed(reader, "a cpu is from 0 to 8191");

	struct core *core = result_core(reader->result, (int)cpu);

	if (!core)
		return error_no_memory(reader->error);
	if (!is_idle_state) {
		(void)snprintf(core->facts.type, sizeof(core->facts.type), "%s", cell(reader, 2));
		return read_figures(reader, 3, facts_fields, &core->facts);
	}

	struct idle_state *state = facts_add_idle_state(&core->facts, cell(reader, 2));

	return state ? read_figures(reader, 3, idle_state_fields, state)
		     : malformed(reader, "a core has too many idle states");
}

static int read_event(struct reader *reader)
{
	struct steady_cores_event event = { .name = cell(reader, 1) };

	if (*cell(reader, 2))
		event = (struct steady_cores_event){ event.name, cell(reader, 2), cell(reader, 3),
						     cell(reader, 4) };
	return result_add_event(reader->result, &event, reader->error);
}

static int read_note(struct reader *reader)
{
	const char *kind = cell(reader, 0);

	if (strcasecmp(kind, SAMPLES_TITLE) == 0)
		return read_title(reader);
	if (strcasecmp(kind, "count") == 0)
		return read_figure(reader, 1, &reader->promised);
	if (strcasecmp(kind, "event") == 0)
		return reader->column_count ? malformed(reader, "an event comes after the heading")
					    : read_event(reader);
	if (strcasecmp(kind, "core") == 0 || strcasecmp(kind, "idle_state") == 0)
		return read_core(reader, strcasecmp(kind, "core") != 0);
	if (strcasecmp(kind, "run") != 0)
		return 0;
	reader->result->shown.name = result_text(reader->result, "%s", cell(reader, 1));
	return read_figures(reader, 2, result_fields, reader->result);
}

static bool has_cell(const struct reader *reader, const char *text, size_t before)
{
	for (size_t i = 0; i < before; i++)
		if (strcasecmp(reader->cells[i], text) == 0)
			return true;
	return false;
}

static int not_samples(const struct reader *reader)
{
	if (reader->titled)
		return malformed(reader, "there is no heading with the columns cpu and ns");
	return error_set(reader->error, EINVAL, "not-samples",
			 "%s holds no samples: it has no heading with the columns cpu and ns",
			 reader->path);
}

static int read_heading(struct reader *reader)
{
	reader->cell_count = reader->filled_count;
	for (size_t i = 0; i < reader->cell_count; i++)
		for (char *space = reader->cells[i]; (space = strchr(space, ' '));)
			*space = '_';
	if (!has_cell(reader, "cpu", reader->cell_count) ||
	    !has_cell(reader, "ns", reader->cell_count))
		return not_samples(reader);
	for (size_t i = 0; i < reader->cell_count; i++) {
		const char *name = reader->cells[i];
		const struct field *field = field_find(sample_fields, name);

		if (!*name || has_cell(reader, name, i))
			return malformed(reader, "each column needs a name of its own");
		if (field) {
			reader->words[i] = field->offset / sizeof(uint64_t);
			continue;
		}

		int index = result_add_event(reader->result,
					     &(struct steady_cores_event){ .name = name },
					     reader->error);

		if (index < 0)
			return index;
		reader->words[i] = SAMPLE_WORDS + reader->event_count;
		reader->indexes[reader->event_count++] = index;
	}
	reader->column_count = reader->cell_count;
	return 0;
}

static int read_sample(struct reader *reader)
{
	union {
		struct steady_sample sample;
		uint64_t words[MAX_COLUMNS];
	} row;
	bool has_phase = false;

	if (reader->cell_count < reader->column_count ||
	    reader->filled_count > reader->column_count)
		return malformed(reader, "it has not as many fields as the heading");
	memset(&row.sample, 0xff, sizeof(row.sample));
	for (size_t i = 0; i < reader->column_count; i++) {
		uint64_t *word = &row.words[reader->words[i]];

		if (word == &row.sample.phase) {
			*word = phase_find(reader->cells[i]);
			has_phase = *reader->cells[i];
		} else if (read_figure(reader, i, word) < 0) {
			return -EINVAL;
		}
	}
	if (!has_phase)
		row.sample.phase = cpus_has(&reader->seen, (int)row.sample.cpu)
					   ? STEADY_PHASE_WARM
					   : STEADY_PHASE_FIRST;

	const char *fault = sample_fault(&row.sample);

	if (fault)
		return malformed(reader, fault);
	cpus_add(&reader->seen, (int)row.sample.cpu);
	return result_add_sample(reader->result, &row.sample, row.words + SAMPLE_WORDS,
				 reader->indexes, reader->event_count, reader->error);
}

static int read_line(struct reader *reader, char *line)
{
	if (++reader->line == 1 && strncmp(line, UTF8_BOM, strlen(UTF8_BOM)) == 0)
		line += strlen(UTF8_BOM);

	char *first = line;

	while (is_blank(*first))
		first++;

	bool is_note = *first == '#';

	split(reader, is_note ? first + 1 : line);
	if (!reader->filled_count)
		return 0;
	if (is_note)
		return read_note(reader);
	return reader->column_count ? read_sample(reader) : read_heading(reader);
}

static int read_file(struct reader *reader, FILE *file)
{
	char line[MAX_LINE];
	int status = 0;

	while (status >= 0 && fgets(line, sizeof(line), file)) {
		if (!reader->line && !strchr(line, '\n') &&
		    strchr(line, '\r') != strrchr(line, '\r'))
			return error_set(reader->error, EINVAL, "malformed-file",
					 "%s ends its lines with CR alone; save it with LF or CRLF",
					 reader->path);
		/* Only a file that was written by other means may lack its last line end. */
		if (!strchr(line, '\n') && (reader->titled || !feof(file))) {
			reader->line++;
			return reader->titled || reader->column_count
				       ? malformed(reader, "it is cut short, too long, or not text")
				       : not_samples(reader);
		}
		status = read_line(reader, line);
	}
	if (status < 0)
		return status;
	if (ferror(file))
		return file_read_error(reader->error, errno, reader->path);
	if (!reader->column_count)
		return not_samples(reader);
	if (known(reader->promised) && reader->promised != reader->result->shown.sample_count)
		return error_set(reader->error, EINVAL, "malformed-file",
				 "%s holds %zu samples, but its count line says %" PRIu64,
				 reader->path, reader->result->shown.sample_count,
				 reader->promised);
	return 0;
}

struct steady_cores *samples_read(FILE *file, const char *path, struct steady_error *error)
{
	struct reader reader = {
		.result = result_new(NULL),
		.path = path,
		.error = error,
		.promised = STEADY_UNKNOWN,
	};

	return explain_result(reader.result,
			      reader.result ? read_file(&reader, file) : error_no_memory(error),
			      error);
}

struct steady_cores *steady_cores_load(const char *path, struct steady_error *error)
{
	FILE *file = fopen(path, "re");

	if (!file) {
		file_read_error(error, errno, path);
		return NULL;
	}

	struct steady_cores *cores = samples_read(file, path, error);

	(void)fclose(file);
	return cores;
}
