#include "tools/results/totals_csv.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/csv.h"
#include "base/error.h"

/* Those before VALUE have the same name and text in JSON. */
enum column {
	EVENT,
	STATUS,
	UNIT,
	SOURCE,
	CAUSE,
	DETAIL,
	REMEDY,
	VALUE,
	COVERAGE,
	INTERVAL,
	DURATION,
	DELTA_COVERAGE,
	DELTA_CAUSE,
	CPU,
	PID,
	TID,
	PART,
	FILES,
	COLUMNS
};

static const char *const headings[COLUMNS] = {
	"event",       "status", "unit",     "source",	 "cause",	"detail",
	"remedy",      "value",	 "coverage", "interval", "duration_ns", "delta_coverage",
	"delta_cause", "cpu",	 "pid",	     "tid",	 "part",	"files",
};

struct totals_reader {
	struct csv_reader csv;
	size_t at[COLUMNS]; /* CSV_MAX_CELLS for a column that the file lacks */
	json_t *by_event;
	locale_t plain;	   /* "C", as the caller's may have another decimal point */
	uint64_t interval; /* of the row before, with its length */
	double duration_ns;
};

static const char *cell(const struct totals_reader *reader, enum column column)
{
	return csv_cell(&reader->csv, reader->at[column]);
}

static bool has(const struct totals_reader *reader, enum column column)
{
	return reader->at[column] != CSV_MAX_CELLS;
}

/* An empty cell is left out. Return: false for lack of memory. */
static bool copy_cell(const struct totals_reader *reader, enum column column, json_t *reading,
		      const char *key)
{
	return !*cell(reader, column) || json_add_text(reading, key, cell(reader, column));
}

static int refuse_second(const struct totals_reader *reader)
{
	return csv_malformed(&reader->csv, "a second result begins, or rows were repeated or "
					   "sorted; give each result a file of its own");
}

/* Spreadsheets that separate with semicolons write a decimal comma. */
static int read_real(const struct totals_reader *reader, enum column column, double *real)
{
	char text[32], *end;

	snprintf(text, sizeof(text), "%s", cell(reader, column));
	if (strchr(text, ','))
		*strchr(text, ',') = '.';
	*real = strtod_l(text, &end, reader->plain);
	if (!has(reader, column) || (end > text && !*end && isfinite(*real) && *real >= 0))
		return 0;
	return csv_malformed(&reader->csv, "a coverage or a duration is not a number");
}

/* A watch gives the coverage and cause of each interval. Those of its total follow from them. */
static int add_interval(struct totals_reader *reader, json_t *reading)
{
	double before_ns = json_number_value(json_object_get(reading, "duration_ns")), ns, coverage;
	double covered_ns = before_ns * json_number_value(json_object_get(reading, "coverage"));
	uint64_t interval;

	if (csv_read_count(&reader->csv, reader->at[INTERVAL], &interval) ||
	    read_real(reader, DURATION, &ns) || read_real(reader, DELTA_COVERAGE, &coverage))
		return -EINVAL;
	if (interval < reader->interval ||
	    (interval && interval == reader->interval && ns != reader->duration_ns))
		return refuse_second(reader);
	reader->duration_ns = ns;
	reader->interval = interval;
	coverage = (covered_ns + coverage * ns) / (before_ns + ns ?: 1);
	if (json_add_real(reading, "duration_ns", before_ns + ns) &&
	    json_add_real(reading, "coverage", coverage) &&
	    copy_cell(reader, DELTA_CAUSE, reading, "cause"))
		return 0;
	return error_no_memory(reader->csv.error);
}

static int read_row(struct totals_reader *reader)
{
	json_t *reading = json_object_get(reader->by_event, cell(reader, EVENT));
	double coverage;
	uint64_t value;

	/* The rows of a CPU, a process or a thread are in the total already. */
	if (*cell(reader, CPU) || *cell(reader, PID) || *cell(reader, TID) ||
	    (has(reader, PART) && strcasecmp(cell(reader, PART), "total") != 0))
		return 0;
	if (strcasecmp(cell(reader, VALUE), headings[VALUE]) == 0 ||
	    (reading && !has(reader, INTERVAL)))
		return refuse_second(reader);
	if (csv_read_count(&reader->csv, reader->at[VALUE], &value) ||
	    read_real(reader, COVERAGE, &coverage))
		return -EINVAL;
	reading = reading ?: json_add_object(reader->by_event, cell(reader, EVENT));
	for (enum column column = EVENT; column < VALUE; column++)
		if (!copy_cell(reader, column, reading, headings[column]))
			return error_no_memory(reader->csv.error);
	if (!json_add_count_if(reading, "value", value != UINT64_MAX, value))
		return error_no_memory(reader->csv.error);
	if (has(reader, INTERVAL))
		return add_interval(reader, reading);
	return json_add_real(reading, "coverage", coverage) ? 0
							    : error_no_memory(reader->csv.error);
}

static bool read_heading(struct totals_reader *reader)
{
	int status;

	while ((status = csv_read(&reader->csv)) > 0 && reader->csv.is_comment)
		continue;
	if (status <= 0)
		return false;
	csv_take_heading(&reader->csv);
	for (enum column column = EVENT; column < COLUMNS; column++)
		reader->at[column] = csv_find(&reader->csv, headings[column]);
	return has(reader, EVENT) && has(reader, VALUE) && has(reader, STATUS);
}

static int read_totals(struct totals_reader *reader, struct document *document)
{
	const char *command = has(reader, FILES)      ? "report"
			      : has(reader, INTERVAL) ? "watch"
						      : "stat";
	json_t *list, *reading;
	const char *event;
	int status;

	while ((status = csv_read(&reader->csv)) > 0)
		if (!reader->csv.is_comment && read_row(reader) < 0)
			return -EINVAL;
	if (status < 0 || !json_object_size(reader->by_event))
		return status ?: csv_malformed(&reader->csv, "there is no row with a total");
	document->root = json_pack("{ss}", "command", command);
	list = json_add_list(document->root, "readings");
	json_object_foreach(reader->by_event, event, reading)
	{
		if (json_array_append(list, reading) < 0)
			return error_no_memory(reader->csv.error);
	}
	return 1;
}

int totals_csv_parse(struct document *document, struct steady_error *error)
{
	struct totals_reader reader = {
		.csv = { .file = fmemopen(document->text, document->size, "r"),
			 .path = document->path,
			 .error = error },
		.by_event = json_object(),
		.plain = newlocale(LC_ALL_MASK, "C", NULL),
	};
	int status;

	if (reader.csv.file && reader.by_event && reader.plain)
		status = read_heading(&reader) ? read_totals(&reader, document) : 0;
	else
		status = error_no_memory(error);
	json_decref(reader.by_event);
	if (reader.csv.file)
		(void)fclose(reader.csv.file);
	if (reader.plain)
		freelocale(reader.plain);
	return status;
}
