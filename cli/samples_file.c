/* The JSON of cores is rewritten as saved samples, so that the library alone decides what is valid.
 */
#include "samples_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/utf8.h"
#include "render/cores.h"
#include "render/csv.h"
#include "render/draft.h"
#include "render/message.h"

/* A note is one line, so control characters become spaces. */
static void put_text(struct csv *csv, const json_t *object, const char *key)
{
	char *text = cli_need(strdup(json_text_in(object, key) ?: ""));

	for (char *next = text; *next; next++)
		if ((unsigned char)*next < ' ')
			*next = ' ';
	csv_text(csv, text);
	free(text);
}

/* What is not a count is written as it stands, for the library to refuse. */
static void put_figure(struct csv *csv, const json_t *value)
{
	uint64_t figure;

	if (json_to_count(value, &figure) || !value || json_is_null(value)) {
		csv_count_if(csv, json_is_number(value), figure);
		return;
	}

	char *text = cli_need(json_dumps(value, JSON_ENCODE_ANY));

	csv_text(csv, text);
	free(text);
}

/* End a note with the name and the value of each member. The library takes those that it knows. */
static void put_facts(struct csv *csv, json_t *object)
{
	const char *key;
	json_t *value;

	json_object_foreach(object, key, value)
	{
		if (json_is_number(value) && !strpbrk(key, "\r\n")) {
			csv_text(csv, key);
			put_figure(csv, value);
		}
	}
	csv_end_row(csv);
}

static void put_event(struct csv *csv, const json_t *event)
{
	csv_text(csv, "# event");
	put_text(csv, event, "event");
	put_text(csv, event, "cause");
	put_text(csv, event, "detail");
	put_text(csv, event, "remedy");
	csv_end_row(csv);
}

static void put_core(struct csv *csv, const json_t *core)
{
	const json_t *states = json_object_get(core, "idle_states");

	csv_text(csv, "# core");
	put_figure(csv, json_object_get(core, "cpu"));
	put_text(csv, core, "type");
	put_facts(csv, json_object_get(core, "facts"));
	for (size_t i = 0; i < json_array_size(states); i++) {
		csv_text(csv, "# idle_state");
		put_figure(csv, json_object_get(core, "cpu"));
		put_text(csv, json_array_get(states, i), "name");
		put_facts(csv, json_array_get(states, i));
	}
}

/* Write the row of @sample, or the heading if that is NULL. @counted is a list of events' names. */
static void put_row(struct csv *csv, const json_t *sample, const json_t *counted, bool labelled)
{
	for (const struct sample_column *column = sample_columns; column->name; column++) {
		if (!sample)
			csv_text(csv, column->name);
		else if (column->offset == offsetof(struct steady_sample, phase))
			csv_text(csv, json_text_in(sample, column->name) ?: "none");
		else
			put_figure(csv, json_object_get(sample, column->name));
	}
	for (size_t i = 0; i < json_array_size(counted); i++) {
		const char *event = json_string_value(json_array_get(counted, i));

		if (sample)
			put_figure(csv, json_object_get(json_object_get(sample, "counts"), event));
		else
			csv_text(csv, event);
	}
	if (labelled)
		csv_text(csv, sample ? json_text_in(sample, "label") : "label");
	csv_end_row(csv);
}

static void put_document(struct csv *csv, json_t *document)
{
	const json_t *events = json_object_get(document, "events");
	const json_t *cores = json_object_get(document, "cores");
	const json_t *samples = json_object_get(document, "samples");
	json_t *counted = cli_need(json_array());
	bool labelled = false;

	csv_text(csv, "# run");
	put_text(csv, document, "name");
	put_facts(csv, document);
	for (size_t i = 0; i < json_array_size(events); i++) {
		const json_t *event = json_array_get(events, i);

		put_event(csv, event);
		if (!json_text_in(event, "cause"))
			cli_need(json_add_text(counted, NULL, json_text_in(event, "event") ?: ""));
	}
	for (size_t i = 0; i < json_array_size(cores); i++)
		put_core(csv, json_array_get(cores, i));
	for (size_t i = 0; i < json_array_size(samples) && !labelled; i++)
		labelled = json_text_in(json_array_get(samples, i), "label");
	put_row(csv, NULL, counted, labelled);
	for (size_t i = 0; i < json_array_size(samples); i++)
		put_row(csv, json_array_get(samples, i), counted, labelled);
	json_decref(counted);
}

static struct steady_cores *cores_from_csv(char *text, size_t size, const char *path,
					   struct steady_error *error)
{
	FILE *stream = cli_need(fmemopen(text, size, "r"));
	struct steady_cores *cores = steady_cores_read(stream, path, error);

	fclose(stream);
	return cores;
}

static struct steady_cores *cores_from_json(json_t *document, const char *path,
					    struct steady_error *error)
{
	struct steady_cores *cores;
	struct steady_error why;
	struct draft draft;
	const char *fault;

	if (!json_is_array(json_object_get(document, "samples"))) {
		error_set(error, EINVAL, "malformed-file", "%s: it has no list of samples", path);
		return NULL;
	}
	put_document(&(struct csv){ .out = draft_open(&draft) }, document);
	draft_close(&draft);
	cores = cores_from_csv(draft.text, draft.size, "samples", &why);
	free(draft.text);
	if (cores)
		return cores;
	/* The number of a line in the rewritten text would mean nothing to the user. */
	fault = strstr(why.message, ": ");
	error_set(error, why.code, why.cause, "%s: %s", path, fault ? fault + 2 : why.message);
	return NULL;
}

/* Most files hold readings, and the search spares them from being parsed twice. */
static bool is_from_cores(struct document *document)
{
	return strstr(document->text, "\"cores\"") && document_parse(document, 0, NULL) == 0 &&
	       strcmp(json_text_in(document->root, "command") ?: "", "cores") == 0;
}

bool samples_file_parse(struct document *document, struct steady_cores **samples,
			struct steady_error *error)
{
	char first = document->text[strspn(document->text, UTF8_BOM DOCUMENT_SPACES)];

	if (document->size && first != '{') {
		*samples = cores_from_csv(document->text, document->size, document->path, error);
		return *samples || strcmp(error->cause, "not-samples") != 0;
	}
	if (!is_from_cores(document))
		return false;
	*samples = cores_from_json(document->root, document->path, error);
	return true;
}
