/* Reading the JSON files that users keep, and saying what is wrong with them. */
#ifndef TOOLS_BASELINE_DOCUMENT_H
#define TOOLS_BASELINE_DOCUMENT_H

#include <jansson.h>
#include <steadycount.h>
#include <sys/stat.h>

struct document {
	const char *path;
	char *text; /* to free(); ends with NUL, and has no byte order mark or carriage return */
	size_t size;
	struct stat identity;
};

/* Read @document->path. Return: 0 or a negative errno value. */
int document_read(struct document *document, struct steady_error *error);
/* Return: the whole of @document, or NULL if it is not JSON, or not of a format that we read. */
json_t *document_parse(const struct document *document, struct steady_error *error);

/* Say that the file at @path is JSON of the wrong shape. Return: -EINVAL. */
int document_malformed(struct steady_error *error, const char *path, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Return: the string at @key of @object, or NULL. */
static inline const char *document_text(json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static inline bool document_count(json_t *value, uint64_t *count)
{
	*count = json_integer_value(value);
	return json_is_integer(value) && json_integer_value(value) >= 0;
}

/* Return: a copy to free(). If @text is not UTF-8, its high bytes are spelled as \xNN. */
char *document_storable(const char *text);

#endif
