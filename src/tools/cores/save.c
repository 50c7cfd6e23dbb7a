/* Saved samples are CSV, after lines that begin with "#" and hold what else is known. */
#include "base/csv.h"
#include "base/error.h"
#include "base/file.h"
#include "tools/cores/schema.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A record is one line, so control characters become spaces. */
static void write_text(FILE *out, const char *text)
{
	(void)fputs(",\"", out);
	for (; text && *text; text++) {
		if (*text == '"')
			(void)fputc('"', out);
		(void)fputc((unsigned char)*text < ' ' ? ' ' : *text, out);
	}
	(void)fputc('"', out);
}

/* End the line with a name and a value for each known figure. */
static void write_figures(FILE *out, const struct field *fields, const void *structure)
{
	for (; fields->name; fields++)
		if (known(*field_in(fields, structure)))
			(void)fprintf(out, ",%s,%" PRIu64, fields->name,
				      *field_in(fields, structure));
	(void)fputc('\n', out);
}

static void write_core(FILE *out, const struct core *core)
{
	(void)fprintf(out, "# core,%d", core->shown.cpu);
	write_text(out, core->facts.type);
	write_figures(out, facts_fields, &core->facts);
	for (size_t i = 0; i < core->facts.idle_state_count; i++) {
		(void)fprintf(out, "# idle_state,%d", core->shown.cpu);
		write_text(out, core->facts.idle_states[i].name);
		write_figures(out, idle_state_fields, &core->facts.idle_states[i]);
	}
}

static void write_event(FILE *out, const struct steady_cores_event *event)
{
	(void)fputs("# event", out);
	write_text(out, event->name);
	write_text(out, event->cause);
	write_text(out, event->detail);
	write_text(out, event->remedy);
	(void)fputc('\n', out);
}

/* Write @figure, or nothing if it is unknown, and a comma. Return: where they end. */
static char *put_figure(char *text, uint64_t figure)
{
	return text + sprintf(text, known(figure) ? "%" PRIu64 "," : ",", figure);
}

static void write_sample(FILE *out, const struct result *result, size_t index)
{
	const struct steady_sample *sample = steady_cores_sample(&result->shown, index);
	char line[(SAMPLE_WORDS + MAX_EVENTS) * sizeof("18446744073709551615,")], *end = line;

	for (const struct field *field = sample_fields; field->name; field++)
		end = field_in(field, sample) == &sample->phase
			      ? stpcpy(stpcpy(end, steady_phase_name(sample->phase)), ",")
			      : put_figure(end, *field_in(field, sample));
	for (size_t i = 0; i < result->shown.event_count; i++)
		if (!result->events[i].cause)
			end = put_figure(end, sample_counts(sample)[i]);
	(void)fwrite(line, 1, end - line - !result->labels.count, out);
	csv_write_text(out, steady_cores_label(&result->shown, index));
	(void)fputc('\n', out);
}

int steady_cores_write_csv(const struct steady_cores *cores, FILE *out)
{
	const struct result *result = (const struct result *)cores;

	for (const struct field *field = sample_fields; field->name; field++)
		(void)fprintf(out, "%s%s", field == sample_fields ? "" : ",", field->name);
	for (size_t i = 0; i < result->shown.event_count; i++) {
		if (result->events[i].cause)
			continue;
		(void)fputc(',', out);
		csv_write_text(out, result->events[i].name);
	}
	(void)fputs(result->labels.count ? "," LABEL_COLUMN "\n" : "\n", out);
	for (size_t i = 0; i < result->shown.sample_count; i++)
		write_sample(out, result, i);
	return ferror(out) ? -EIO : 0;
}

static void write_result(FILE *out, const struct result *result)
{
	const struct steady_cores *cores = &result->shown;

	(void)fprintf(out, "# " SAMPLES_TITLE ",%d\n# count,%zu\n# run", SAMPLES_FORMAT,
		      cores->sample_count);
	write_text(out, cores->name);
	write_figures(out, result_fields, result);
	for (size_t i = 0; i < cores->event_count; i++)
		write_event(out, &result->events[i]);
	for (size_t i = 0; i < cores->core_count; i++)
		write_core(out, result->cores[i]);
	steady_cores_write_csv(cores, out);
}

int steady_cores_save(const struct steady_cores *cores, const char *path,
		      struct steady_error *error)
{
	char *text = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return error_no_memory(error);
	write_result(out, (const struct result *)cores);

	bool failed = ferror(out);

	failed |= fclose(out) != 0;

	int status = failed ? error_no_memory(error)
			    : file_replace(path, text, size, FILE_DURABLE, error);

	free(text);
	return status;
}
