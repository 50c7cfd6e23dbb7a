#include "json/yajl/document.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/utf8.h"

#define SMALL_FILE 65536
#define NEAR 12 /* the bytes quoted on each side of a fault */

/* One call reads a small regular file from its start, and shows that it has ended. */
static bool read_at_once(struct document *document, int fd)
{
	off_t size = document->identity.st_size;

	if (!S_ISREG(document->identity.st_mode) || size > SMALL_FILE)
		return false;
	document->text = calloc(size + 1, 1);
	return document->text && pread(fd, document->text, size + 1, 0) == size;
}

static int read_text(struct document *document, int fd, bool at_start, struct steady_error *error)
{
	ssize_t size;

	if (fd < 0 || fstat(fd, &document->identity) < 0)
		size = -errno;
	else if (at_start && read_at_once(document, fd))
		size = document->identity.st_size;
	else
		size = file_read_text(fd, &document->text);
	if (size >= 0) {
		document->size = size;
		return 0;
	}
	document_release(document);
	return file_read_error(error, (int)-size, document->path);
}

int document_read_from(struct document *document, int fd, struct steady_error *error)
{
	return read_text(document, fd, false, error);
}

int document_read(struct document *document, struct steady_error *error)
{
	int fd = open(document->path, O_RDONLY | O_CLOEXEC);
	int ret = read_text(document, fd, true, error);

	if (fd >= 0)
		close(fd);
	return ret;
}

void document_release(struct document *document)
{
	json_release(&document->tree);
	free(document->text);
	*document = (struct document){ .path = document->path };
}

static void normalise(struct document *document)
{
	char *text = document->text, *end = text + document->size, *kept;

	if (strncmp(text, UTF8_BOM, strlen(UTF8_BOM)) == 0)
		memset(text, ' ', strlen(UTF8_BOM));
	kept = memchr(text, '\r', document->size);
	if (!kept)
		return;
	for (const char *next = kept; next < end; next++) {
		if (next[0] != '\r' || next[1] != '\n')
			*kept++ = (char)(*next == '\r' ? '\n' : *next);
	}
	*kept = '\0';
	document->size = kept - text;
}

/* Return: the number of the first line that git left as a conflict marker, or 0. */
static size_t conflict_line(const char *text)
{
	for (size_t line = 1; *text; line++) {
		text += strspn(text, " ");
		if (strspn(text, "<") >= 7 || strspn(text, "=") >= 7 || strspn(text, ">") >= 7)
			return line;
		text = strchrnul(text, '\n');
		text += *text == '\n';
	}
	return 0;
}

/* Say on which line the parser stopped, and quote the word there. */
static void locate(const struct document *document, struct steady_error *error)
{
	const char *text = document->text, *at = text + document->tree.used, *start = at, *end = at;
	size_t line = 1;

	while (start > text && start > at - NEAR && isgraph((unsigned char)start[-1]))
		start--;
	while (end < at + NEAR && isgraph((unsigned char)*end))
		end++;
	for (const char *next = text; (next = memchr(next, '\n', start - next)); next++)
		line++;
	error_set(error, EINVAL, "malformed", "%s is not valid JSON: line %zu, near '%.*s': %s",
		  document->path, line, (int)(end - start), start, document->tree.fault);
}

static void explain(const struct document *document, int fault, struct steady_error *error)
{
	const char *path = document->path, *text = document->text;
	size_t conflict = conflict_line(text);

	if (conflict) {
		error_set(error, EINVAL, "merge-conflict",
			  "%s has merge-conflict markers, from line %zu", path, conflict);
		error_set_remedy(error,
				 "resolve the conflict, or take either side and record again");
	} else if (strncmp(text, "\xff\xfe", 2) == 0 || strncmp(text, "\xfe\xff", 2) == 0) {
		error_set(error, EINVAL, "malformed", "%s is saved as UTF-16", path);
		error_set_remedy(error, "save it as UTF-8");
	} else if (fault == -ENODATA) {
		error_set(error, EINVAL, "truncated", "%s is %s", path,
			  text[strspn(text, DOCUMENT_SPACES)]
				  ? "truncated: its JSON ends early"
				  : "empty, and may have been truncated");
		error_set_remedy(error, "restore it, or delete it and record it again");
	} else {
		locate(document, error);
	}
}

static int check_format(struct document *document, struct steady_error *error)
{
	const struct json *root = document->tree.values.items;
	uint64_t format;

	json_as_count(json_get(root, "format"), &format);
	if (format < DOCUMENT_FORMAT)
		return document_malformed(error, document->path,
					  "it has no \"format\": %d, which steadycount writes",
					  DOCUMENT_FORMAT);
	if (format > DOCUMENT_FORMAT) {
		error_set(error, EINVAL, "newer-format",
			  "%s has the newer format %" PRIu64 "; this steadycount reads format %d",
			  document->path, format, DOCUMENT_FORMAT);
		error_set_remedy(error, "upgrade steadycount");
		return -EINVAL;
	}
	document->root = root;
	return 0;
}

int document_parse(struct document *document, int depth, bool *more, struct steady_error *error)
{
	struct json_tree *tree = &document->tree;
	int ret;

	normalise(document);
	ret = json_parse(tree, document->text, document->size, depth);
	if (ret == -ENOMEM)
		return error_no_memory(error);
	if (ret == 0) {
		tree->used += strspn(document->text + tree->used, DOCUMENT_SPACES);
		if (more)
			*more = tree->used < document->size;
		if (more || tree->used == document->size)
			return check_format(document, error);
		snprintf(tree->fault, sizeof(tree->fault), "more text follows its end");
	}
	explain(document, ret, error);
	return -EINVAL;
}

long document_exit_status(const struct document *document)
{
	const struct json *status = json_get(document->root, "exit_status");

	return json_type(status) == JSON_NUMBER ? strtol(status->text, NULL, 10) : 0;
}

int document_malformed(struct steady_error *error, const char *path, const char *format, ...)
{
	char detail[256];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(detail, sizeof(detail), format, arguments);
	va_end(arguments);
	return error_set(error, EINVAL, "malformed", "%s is malformed: %s", path, detail);
}
