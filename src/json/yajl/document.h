/* Reading the JSON files that users keep, and saying what is wrong with them. */
#ifndef JSON_YAJL_DOCUMENT_H
#define JSON_YAJL_DOCUMENT_H

#include <steadycount.h>
#include <sys/stat.h>

#include "json/yajl/tree.h"

/* json/document.h has functions of these names. */
#define document_read yajl_document_read
#define document_read_from yajl_document_read_from
#define document_parse yajl_document_parse
#define document_release yajl_document_release
#define document_exit_status yajl_document_exit_status
#define document_malformed yajl_document_malformed

#define DOCUMENT_FORMAT 1
#define DOCUMENT_SPACES " \t\r\n"

/* Start with only @path set. Each call returns 0 or a negative errno value. */
struct document {
	const char *path;
	char *text; /* ends with NUL; once parsed, it has no byte order mark or carriage return */
	size_t size;
	struct stat identity;
	struct json_tree tree;
	const struct json *root; /* an object, of a format that we read */
};

int document_read(struct document *document, struct steady_error *error);
/* The same from @fd, for which @document->path is only a name. */
int document_read_from(struct document *document, int fd, struct steady_error *error);
/* Parse as json_parse() does. Text after the first value is a fault, unless @more can say so. */
int document_parse(struct document *document, int depth, bool *more, struct steady_error *error);
void document_release(struct document *document);

/* Return: the "exit_status" of a parsed result, or 0 if it has none. */
long document_exit_status(const struct document *document);

/* Say that the file at @path is JSON of the wrong shape. Return: -EINVAL. */
int document_malformed(struct steady_error *error, const char *path, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

#endif
