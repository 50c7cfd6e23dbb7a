/* The readings of a saved result, in any of the forms that the command writes. */
#include <errno.h>
#include <stdlib.h>
#include <steadycount/result.h>
#include <string.h>

#include "base/error.h"
#include "base/utf8.h"
#include "tools/results/totals_csv.h"
#include "json/readings.h"

#define malformed(error, ...) error_set(error, EINVAL, "malformed", __VA_ARGS__)

struct saved_result {
	struct steady_result shown; /* first, so that it is the handle */
	struct steady_reading *readings;
	json_t *root; /* owns the strings */
};

static const char *command_of(const struct document *document)
{
	return json_text_in(document->root, "command") ?: "";
}

static size_t count_intervals(const struct document *document)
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
	line = memrchr(document->text, '\n', end - document->text);
	if (!line || strcmp(command_of(document), "watch") != 0) {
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
	if (count_intervals(document) >
	    (size_t)json_integer_value(json_object_get(document->root, "interval")))
		return malformed(error, "%s holds several watches; give each a file of its own",
				 document->path);
	return 0;
}

static int parse(struct document *document, struct steady_error *error)
{
	char first = document->text[strspn(document->text, UTF8_BOM DOCUMENT_SPACES)];
	int status = document->size && first != '{' ? totals_csv_parse(document, error) : 0;

	if (status)
		return status < 0 ? status : 0;
	status = document_parse(document, JSON_DISABLE_EOF_CHECK, error);
	if (status < 0 || document->rest == document->text + document->size)
		return status;
	return parse_last_line(document, error);
}

static int fill(struct saved_result *result, struct document *document, struct steady_error *error)
{
	ssize_t count =
		parse(document, error) ?: saved_readings(document, &result->readings, error);

	if (count < 0)
		return (int)count;
	result->root = json_incref(document->root);
	result->shown = (struct steady_result){
		.command = command_of(document),
		.exit_status = (int)document_exit_status(document),
		.count = count,
		.readings = result->readings,
	};
	return 0;
}

/* Release @document, whose text is NULL if there was no memory for it. */
static struct steady_result *result_of(struct document *document, struct steady_error *error)
{
	struct saved_result *result = calloc(1, sizeof(*result));
	int status =
		result && document->text ? fill(result, document, error) : error_no_memory(error);

	document_release(document);
	if (status == 0)
		return &result->shown;
	steady_result_free((struct steady_result *)result);
	return NULL;
}

struct steady_result *steady_result_load(const char *path, struct steady_error *error)
{
	struct document document = { .path = path };

	return document_read(&document, error) < 0 ? NULL : result_of(&document, error);
}

struct steady_result *steady_result_parse(const char *text, size_t size, const char *name,
					  struct steady_error *error)
{
	struct document document = { .path = name, .text = malloc(size + 1), .size = size };

	if (document.text)
		*(char *)mempcpy(document.text, text, size) = '\0';
	return result_of(&document, error);
}

void steady_result_free(struct steady_result *shown)
{
	struct saved_result *result = (struct saved_result *)shown;

	if (!result)
		return;
	json_decref(result->root);
	free(result->readings);
	free(result);
}
