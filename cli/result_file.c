#include "result_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "command.h"
#include "cores_show.h"
#include "json_load.h"
#include "tools/cores/schema.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define SPACES " \t\r\n"
#define malformed(error, ...) error_set(error, EINVAL, "malformed-file", __VA_ARGS__)

static const char *text_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static bool written_by(const json_t *document, const char *command)
{
	const char *writer = text_of(document, "command");

	return writer && strcmp(writer, command) == 0;
}

static json_t *parse(const char *text, const char *end, const char *path,
		     struct steady_error *error)
{
	json_error_t why;
	json_t *document = json_load_brief(text, end - text, JSON_DISABLE_EOF_CHECK, &why);
	const char *last_line;

	if (!document) {
		malformed(error, "%s is not JSON, or was cut short: line %d: %s", path, why.line,
			  why.text);
		error_set_remedy(error,
				 "save results with: steadycount stat --json -o FILE; samples must "
				 "be comma-separated, under a heading with the columns cpu and ns");
		return NULL;
	}
	while (end[-1] && strchr(SPACES, end[-1]))
		end--;
	if (text + why.position >= end)
		return document;
	last_line = written_by(document, "watch") ? memrchr(text, '\n', end - text) : NULL;
	json_decref(document);
	if (!last_line) {
		malformed(error, "%s has more text after its result", path);
		error_set_remedy(error,
				 "give each process its own file, as with -o result.%%r.json");
		return NULL;
	}
	document = json_loadb(last_line, end - last_line, 0, &why);
	if (!document)
		malformed(error, "the last line of %s is not JSON, or was cut short: %s", path,
			  why.text);
	return document;
}

/* Return: whether @text is meant as samples, even if they cannot be read. */
static bool parse_samples(struct result_file *file, char *text, size_t size, const char *path,
			  struct steady_error *error)
{
	if (!size || text[strspn(text, BYTE_ORDER_MARK SPACES)] == '{')
		return false;

	FILE *stream = cli_need(fmemopen(text, size, "r"));

	file->samples = samples_read(stream, path, error);
	fclose(stream);
	return file->samples || strcmp(error->cause, "not-samples") != 0;
}

static void load(struct result_file *file, const char *path, struct steady_error *error)
{
	int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
	char *text = NULL;
	ssize_t size = fd < 0 ? -errno : file_read_text(fd, &text);

	if (size < 0 || !text) {
		file_read_error(error, (int)-size, path);
	} else if (!parse_samples(file, text, size, path, error)) {
		size_t mark = strlen(BYTE_ORDER_MARK);

		file->document = parse(text + (strncmp(text, BYTE_ORDER_MARK, mark) ? 0 : mark),
				       json_load_unindent(text, text + size), path, error);
	}
	free(text);
	if (fd >= 0)
		close(fd);
}

/* Return: NULL, or the key that is at fault. */
static const char *parse_reading(const json_t *object, struct steady_reading *reading)
{
	const json_t *value = json_object_get(object, "value");
	const json_t *coverage = json_object_get(object, "coverage");
	const char *status = text_of(object, "status"), *source = text_of(object, "source");
	const char *unit = text_of(object, "unit");

	*reading = (struct steady_reading){
		.event = text_of(object, "event"),
		.value = json_integer_value(value),
		.source = STEADY_SOURCE_TRANSLATOR,
		.coverage = json_number_value(coverage),
		.cause = text_of(object, "cause"),
		.detail = text_of(object, "detail"),
		.remedy = text_of(object, "remedy"),
		.unit = unit ? unit : "",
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
	if (!json_is_number(coverage))
		return "coverage";
	return json_is_integer(value) && json_integer_value(value) >= 0 ? NULL : "value";
}

static int parse_readings(struct result_file *file, const char *path, struct steady_error *error)
{
	const json_t *list = json_object_get(file->document, "readings");
	json_int_t format = json_integer_value(json_object_get(file->document, "format"));

	if (format > 1)
		return malformed(error, "%s has format %lld, which needs a newer steadycount", path,
				 format);
	if (written_by(file->document, "report"))
		return malformed(error, "%s is itself a report, and would be counted twice", path);
	if (format != 1 || !json_is_array(list))
		return malformed(error, "%s is not a result of stat or watch: it has no \"%s\"",
				 path, format == 1 ? "readings" : "format");
	file->count = json_array_size(list);
	file->readings = cli_need(calloc(file->count + 1, sizeof(*file->readings)));
	for (size_t i = 0; i < file->count; i++) {
		const char *key = parse_reading(json_array_get(list, i), &file->readings[i]);

		if (key)
			return malformed(error, "reading %zu of %s has no valid \"%s\"", i + 1,
					 path, key);
	}
	return 0;
}

int result_file_load(struct result_file *file, const char *path, struct steady_error *error)
{
	int ret;

	*file = (struct result_file){ 0 };
	load(file, path, error);
	if (written_by(file->document, "cores"))
		file->samples = cores_from_json(file->document, path, error);
	if (file->document && !written_by(file->document, "cores"))
		ret = parse_readings(file, path, error);
	else
		ret = file->samples ? 0 : -EINVAL;
	if (ret)
		result_file_release(file);
	return ret;
}

void result_file_release(struct result_file *file)
{
	json_decref(file->document);
	free(file->readings);
	steady_cores_free(file->samples);
}
