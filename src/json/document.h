/* Reading the JSON files that users keep, and saying what is wrong with them. */
#ifndef JSON_DOCUMENT_H
#define JSON_DOCUMENT_H

#include <steadycount.h>
#include <sys/stat.h>

#include "json/values.h"

#define DOCUMENT_FORMAT 1
#define DOCUMENT_SPACES " \t\r\n"

/* Start with only @path set. Each call returns 0 or a negative errno value. */
struct document {
	const char *path;
	char *text; /* ends with NUL; once parsed, it has no byte order mark or carriage return */
	size_t size;
	struct stat identity;
	json_t *root;	  /* an object, of a format that we read */
	const char *rest; /* what follows it and any spaces */
};

int document_read(struct document *document, struct steady_error *error);
/* The same from @fd, for which @document->path is only a name. */
int document_read_from(struct document *document, int fd, struct steady_error *error);
/*
 * Set @document->root. @flags are for json_loadb(): with JSON_DISABLE_EOF_CHECK, more text may
 * follow the first value, and @document->rest then points to it.
 */
int document_parse(struct document *document, size_t flags, struct steady_error *error);
void document_release(struct document *document);

/* Return: the "exit_status" of a parsed result, or 0 if it has none. */
long document_exit_status(const struct document *document);

/* Say that the file at @path is JSON of the wrong shape. Return: -EINVAL. */
int document_malformed(struct steady_error *error, const char *path, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

#endif
