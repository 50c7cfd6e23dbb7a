/* Reading what save.c writes, or any CSV with the columns "cpu" and "ns". */
#include "base/cpus.h"
#include "base/csv.h"
#include "base/error.h"
#include "base/file.h"
#include "events/events.h"
#include "tools/cores/schema.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#define MAX_COLUMNS (SAMPLE_WORDS + MAX_EVENTS)
#define MAX_NS (UINT64_C(1) << 53) /* 104 days, and still exact in a double */

struct sample_reader {
	struct csv_reader csv;
	struct result *result;
	bool *is_text; /* for each column; this outlasts an attempt to read the file */
	bool titled;
	uint64_t promised;	     /* samples */
	size_t words[CSV_MAX_CELLS]; /* the word of a row that each column of numbers fills */
	int indexes[MAX_EVENTS];
	size_t event_count;
	struct cpus seen;
};

/* Names that a later release may add are passed over. */
static int read_figures(const struct csv_reader *csv, size_t first, const struct field *fields,
			void *structure)
{
	int status = 0;

	for (size_t i = first; i < csv->count && status == 0; i += 2) {
		const struct field *field = field_find(fields, csv->cells[i]);

		if (field)
			status = csv_read_count(csv, i + 1, field_in(field, structure));
	}
	return status;
}

static int read_title(const struct csv_reader *csv)
{
	uint64_t format;

	if (csv_read_count(csv, 1, &format) == 0 && format == SAMPLES_FORMAT)
		return 0;
	return error_set(csv->error, EINVAL, "malformed-file",
			 "%s has format %.20s, and this release reads format %d", csv->path,
			 csv_cell(csv, 1), SAMPLES_FORMAT);
}

static int read_core(struct result *result, const struct csv_reader *csv, bool is_idle_state)
{
	uint64_t cpu;

	if (csv_read_count(csv, 1, &cpu) < 0 || cpu >= CPUS_MAX)
		return csv_malformed(csv, "a cpu is from 0 to 8191");

	struct core *core = result_core(result, (int)cpu);

	if (!core)
		return error_no_memory(csv->error);
	if (!is_idle_state) {
		(void)snprintf(core->facts.type, sizeof(core->facts.type), "%s", csv_cell(csv, 2));
		return read_figures(csv, 3, facts_fields, &core->facts);
	}

	struct idle_state *state = facts_add_idle_state(&core->facts, csv_cell(csv, 2));

	return state ? read_figures(csv, 3, idle_state_fields, state)
		     : csv_malformed(csv, "a core has too many idle states");
}

static int read_event(struct result *result, const struct csv_reader *csv)
{
	struct steady_cores_event event = { csv_cell(csv, 1), csv_cell(csv, 2), csv_cell(csv, 3),
					    csv_cell(csv, 4) };

	if (csv->columns)
		return csv_malformed(csv, "an event comes after the heading");
	return result_add_event(result, &event, csv->error);
}

static int read_note(struct sample_reader *reader, const struct csv_reader *csv)
{
	const char *kind = csv->cells[0];

	reader->titled |= strcasecmp(kind, SAMPLES_TITLE) == 0;
	if (strcasecmp(kind, SAMPLES_TITLE) == 0)
		return read_title(csv);
	if (strcasecmp(kind, "count") == 0)
		return csv_read_count(csv, 1, &reader->promised);
	if (strcasecmp(kind, "event") == 0)
		return read_event(reader->result, csv);
	if (strcasecmp(kind, "core") == 0 || strcasecmp(kind, "idle_state") == 0)
		return read_core(reader->result, csv, strcasecmp(kind, "core") != 0);
	if (strcasecmp(kind, "run") != 0)
		return 0;
	reader->result->shown.name = result_text(reader->result, "%s", csv_cell(csv, 1));
	return read_figures(csv, 2, result_fields, reader->result);
}

static int not_samples(const struct sample_reader *reader)
{
	if (reader->titled)
		return csv_malformed(&reader->csv,
				     "there is no heading with the columns cpu and ns");
	return error_set(reader->csv.error, EINVAL, "not-samples",
			 "%s holds no samples: it has no heading with the columns cpu and ns",
			 reader->csv.path);
}

/* A heading has "_" for each space, where the "# event" line has the name as it was spelled. */
static const char *event_of_column(const struct result *result, const char *heading)
{
	for (size_t i = 0; i < result->shown.event_count; i++) {
		const char *name = result->events[i].name;
		size_t at = 0;

		while (name[at] && heading[at] == (name[at] == ' ' ? '_' : name[at]))
			at++;
		if (!name[at] && !heading[at])
			return name;
	}
	return heading;
}

static int read_heading(struct sample_reader *reader, struct csv_reader *csv)
{
	csv_take_heading(csv);
	if (csv_find(csv, "cpu") == CSV_MAX_CELLS || csv_find(csv, "ns") == CSV_MAX_CELLS)
		return not_samples(reader);
	for (size_t i = 0; i < csv->columns; i++) {
		struct steady_cores_event event = { .name = csv->cells[i] };
		const struct field *field = field_find(sample_fields, event.name);

		if (!*event.name || csv_find(csv, event.name) < i)
			return csv_malformed(csv, "each column needs a name of its own");
		reader->is_text[i] |= strcasecmp(event.name, LABEL_COLUMN) == 0;
		reader->words[i] = field ? field->offset / sizeof(uint64_t)
					 : SAMPLE_WORDS + reader->event_count;
		if (field || reader->is_text[i])
			continue;

		event.name = event_of_column(reader->result, event.name);

		int index = result_add_event(reader->result, &event, csv->error);

		if (index < 0)
			return index;
		reader->indexes[reader->event_count++] = index;
	}
	return 0;
}

/* Return: the phase called @name, in any letter case, or STEADY_UNKNOWN. */
static uint64_t phase_find(const char *name)
{
	for (int phase = 0; phase < PHASE_COUNT; phase++)
		if (strcasecmp(steady_phase_name(phase), name) == 0)
			return phase;
	return STEADY_UNKNOWN;
}

/* Return: what is wrong with @sample, or NULL. */
static const char *sample_fault(const struct steady_sample *sample)
{
	if (sample->cpu >= CPUS_MAX)
		return "a sample needs a cpu, from 0 to 8191";
	if (sample->phase >= PHASE_COUNT)
		return "a phase is first, warm, idle, evicted, rewarmed or empty";
	if (sample->ns > MAX_NS)
		return "a sample needs its time in ns, of 104 days at most";
	if ((known(sample->blocked_ns) && sample->blocked_ns > MAX_NS) ||
	    (known(sample->preempted_ns) && sample->preempted_ns > MAX_NS))
		return "a time off the CPU is 104 days at most";
	return NULL;
}

/* A cell is not a number. Unless its column names an event, that is text: read the file again. */
static int take_as_text(struct sample_reader *reader, size_t column)
{
	size_t word = reader->words[column];
	struct event_list list;

	if (word < SAMPLE_WORDS)
		return -EINVAL;
	if (event_list_parse(reader->result->events[reader->indexes[word - SAMPLE_WORDS]].name,
			     &list, NULL) == 0) {
		event_list_free(&list);
		return -EINVAL;
	}
	reader->is_text[column] = true;
	return -EAGAIN;
}

static int read_sample(struct sample_reader *reader, const struct csv_reader *csv)
{
	union {
		struct steady_sample sample;
		uint64_t words[MAX_COLUMNS + 1];
	} row;
	char label[CSV_MAX_LINE], *end = NULL;
	bool has_phase = false;

	memset(&row.sample, 0xff, sizeof(row.sample));
	for (size_t i = 0; i < csv->columns; i++) {
		uint64_t *word = &row.words[reader->words[i]];

		if (reader->is_text[i]) {
			end = stpcpy(end ? stpcpy(end, " ") : label, csv->cells[i]);
		} else if (word == &row.sample.phase) {
			*word = phase_find(csv->cells[i]);
			has_phase = *csv->cells[i];
		} else if (csv_read_count(csv, i, word) < 0) {
			return take_as_text(reader, i);
		}
	}
	if (!has_phase)
		row.sample.phase = cpus_has(&reader->seen, (int)row.sample.cpu)
					   ? STEADY_PHASE_WARM
					   : STEADY_PHASE_FIRST;
	if (sample_fault(&row.sample))
		return csv_malformed(csv, sample_fault(&row.sample));
	if (end)
		result_add_label(reader->result, label);
	cpus_add(&reader->seen, (int)row.sample.cpu);
	return result_add_sample(reader->result, &row.sample, row.words + SAMPLE_WORDS,
				 reader->indexes, reader->event_count, csv->error);
}

static int read_file(struct sample_reader *reader, struct csv_reader *csv)
{
	int status = 0;

	while (status >= 0 && (status = csv_read(csv)) > 0) {
		/* Only a file that was written by other means may lack its last line end. */
		if (csv->is_unended && reader->titled)
			return csv_malformed(csv, "it is cut short");
		if (csv->is_comment)
			status = read_note(reader, csv);
		else
			status =
				csv->columns ? read_sample(reader, csv) : read_heading(reader, csv);
	}
	if (!csv->columns && (status == 0 || status == -EILSEQ))
		return not_samples(reader);
	if (status == 0 && known(reader->promised) &&
	    reader->promised != reader->result->shown.sample_count)
		return error_set(csv->error, EINVAL, "malformed-file",
				 "%s holds %zu samples, but its count line says %" PRIu64,
				 csv->path, reader->result->shown.sample_count, reader->promised);
	return status;
}

struct steady_cores *steady_cores_read(FILE *file, const char *name, struct steady_error *error)
{
	bool is_text[CSV_MAX_CELLS] = { false };
	long start = ftell(file);

	for (;;) {
		struct sample_reader reader = {
			.csv = { .file = file, .path = name, .error = error },
			.result = result_new(NULL),
			.is_text = is_text,
			.promised = STEADY_UNKNOWN,
		};
		int status =
			reader.result ? read_file(&reader, &reader.csv) : error_no_memory(error);
		struct steady_cores *cores = explain_result(reader.result, status, error);

		if (status != -EAGAIN || fseek(file, start, SEEK_SET) < 0)
			return cores;
	}
}

struct steady_cores *steady_cores_load(const char *path, struct steady_error *error)
{
	FILE *file = fopen(path, "re");

	if (!file) {
		file_read_error(error, errno, path);
		return NULL;
	}

	struct steady_cores *cores = steady_cores_read(file, path, error);

	(void)fclose(file);
	return cores;
}
