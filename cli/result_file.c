#include "result_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/utf8.h"
#include "cores_file.h"
#include "render/message.h"
#include "result_csv.h"
#include "json/readings.h"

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
	file->samples = cores_from_csv(document->text, document->size, document->path, error);
	return file->samples || strcmp(error->cause, "not-samples") != 0;
}

static int parse_readings(struct result_file *file, const struct document *document,
			  struct steady_error *error)
{
	ssize_t count;

	if (written_by(document, "report"))
		return malformed(error, "%s is itself a report, and would be counted twice",
				 document->path);
	file->failed = document_exit_status(document);
	count = saved_readings(document, &file->readings, error);
	file->count = count < 0 ? 0 : count;
	return count < 0 ? (int)count : 0;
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
