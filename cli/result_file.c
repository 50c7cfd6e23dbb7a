#include "result_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/utf8.h"
#include "cores_file.h"
#include "render/message.h"
#include "result_csv.h"
#include "tools/cores/schema.h"

#define malformed(error, ...) error_set(error, EINVAL, "malformed", __VA_ARGS__)

static bool written_by(const struct document *document, const char *command)
{
	return strcmp(json_text_in(document->root, "command") ?: "", command) == 0;
}

static size_t count_documents(const struct document *document)
{
	size_t count = 0;

	for (const char *at = document->text; (at = strstr(at, "\"interval\"")); at++)
		count += at[strlen("\"interval\"")] == ':';
	return count;
}

/* The last line of a watch has its totals. Make that the root of @document. */
static int parse_last_line(struct document *document, struct steady_error *error)
{
	const char *end = document->text + document->size, *line;

	while (end[-1] && strchr(DOCUMENT_SPACES, end[-1]))
		end--;
	line = written_by(document, "watch") ? memrchr(document->text, '\n', end - document->text)
					     : NULL;
	if (!line) {
		malformed(error, "%s has more text after its result", document->path);
		error_set_remedy(error,
				 "give each process its own file, as with -o result.%%r.json");
		return -EINVAL;
	}
	json_decref(document->root);
	document->root = json_loadb(line, end - line, 0, NULL);
	if (!document->root)
		return malformed(error, "the last line of %s is not JSON, or was cut short",
				 document->path);
	if (count_documents(document) >
	    (size_t)json_integer_value(json_object_get(document->root, "interval")))
		return malformed(error, "%s holds several watches; give each a file of its own",
				 document->path);
	return 0;
}

static bool opens_object(const struct document *document)
{
	return document->text[strspn(document->text, UTF8_BOM DOCUMENT_SPACES)] == '{';
}

/* Return: whether @document is meant as samples, even if they cannot be read. */
static bool parse_samples(struct result_file *file, const struct document *document,
			  struct steady_error *error)
{
	FILE *stream = cli_need(fmemopen(document->text, document->size, "r"));

	file->samples = samples_read(stream, document->path, error);
	fclose(stream);
	return file->samples || strcmp(error->cause, "not-samples") != 0;
}

/* Return: NULL, or the key that is at fault. */
static const char *parse_reading(const json_t *object, struct steady_reading *reading)
{
	const json_t *coverage = json_object_get(object, "coverage");
	const char *status = json_text_in(object, "status"),
		   *source = json_text_in(object, "source");

	*reading = (struct steady_reading){
		.event = json_text_in(object, "event"),
		.source = STEADY_SOURCE_TRANSLATOR,
		.coverage = json_number_value(coverage),
		.cause = json_text_in(object, "cause"),
		.detail = json_text_in(object, "detail"),
		.remedy = json_text_in(object, "remedy"),
		.unit = json_text_in(object, "unit") ?: "",
	};
	if (!reading->event)
		return "event";
	while (!status || strcasecmp(status, steady_status_name(reading->status)) != 0)
		if (reading->status++ == STEADY_MISSING)
			return "status";
	while (reading->source != STEADY_SOURCE_AUTO &&
	       (!source || strcasecmp(source, steady_source_name(reading->source)) != 0))
		reading->source--;
	if (reading->status == STEADY_MISSING)
		return NULL;
	if (!json_is_number(coverage) || reading->coverage < 0 || reading->coverage > 1)
		return "coverage";
	return json_to_count(json_object_get(object, "value"), &reading->value) ? NULL : "value";
}

static int parse_readings(struct result_file *file, const struct document *document,
			  struct steady_error *error)
{
	const json_t *list = json_object_get(document->root, "readings");
	const char *path = document->path;

	if (written_by(document, "report"))
		return malformed(error, "%s is itself a report, and would be counted twice", path);
	if (!json_is_array(list))
		return malformed(
			error, "%s is not a result of stat or watch: it has no \"readings\"", path);
	file->failed = document_exit_status(document);
	file->readings = cli_need(calloc(json_array_size(list) + 1, sizeof(*file->readings)));
	for (size_t i = 0; i < json_array_size(list); i++) {
		const char *key =
			parse_reading(json_array_get(list, i), &file->readings[file->count++]);

		if (key)
			return malformed(error, "reading %zu of %s has no valid \"%s\"",
					 file->count, path, key);
	}
	return 0;
}

int result_file_parse(struct result_file *file, struct document *document,
		      struct steady_error *error)
{
	bool may_be_csv = document->size && !opens_object(document);
	int csv = may_be_csv ? result_csv_parse(document, error) : 0;

	*file = (struct result_file){ 0 };
	if (csv)
		return csv < 0 ? csv : parse_readings(file, document, error);
	if (may_be_csv && parse_samples(file, document, error))
		return file->samples ? 0 : -EINVAL;
	if (document_parse(document, JSON_DISABLE_EOF_CHECK, error) < 0) {
		if (!*error->remedy)
			error_set_remedy(
				error,
				"give it what stat or watch wrote with --json or --csv, or samples "
				"whose first line has the columns cpu and ns, between commas, "
				"semicolons or tabs");
		return -EINVAL;
	}
	if (document->rest < document->text + document->size &&
	    parse_last_line(document, error) < 0)
		return -EINVAL;
	if (!written_by(document, "cores"))
		return parse_readings(file, document, error);
	file->samples = cores_from_json(document->root, document->path, error);
	return file->samples ? 0 : -EINVAL;
}

void result_file_release(struct result_file *file)
{
	free(file->readings);
	steady_cores_free(file->samples);
}
