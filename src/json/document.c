#include "json/document.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/utf8.h"

int document_read_from(struct document *document, int fd, struct steady_error *error)
{
	ssize_t size =
		fstat(fd, &document->identity) < 0 ? -errno : file_read_text(fd, &document->text);

	if (size >= 0) {
		document->size = size;
		return 0;
	}
	document_release(document);
	return file_read_error(error, (int)-size, document->path);
}

int document_read(struct document *document, struct steady_error *error)
{
	int fd = open(document->path, O_RDONLY | O_CLOEXEC), ret;

	if (fd < 0)
		return file_read_error(error, errno, document->path);
	ret = document_read_from(document, fd, error);
	close(fd);
	return ret;
}

void document_release(struct document *document)
{
	json_decref(document->root);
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

/* A file that was cut within a word or a character seems to end with an invalid one. */
static bool ends_early(const struct document *document, const json_error_t *fault)
{
	enum json_error_code code = json_error_code(fault);
	const char *text = document->text;

	return code == json_error_premature_end_of_input ||
	       (code != json_error_end_of_input_expected &&
		text[strspn(text, DOCUMENT_SPACES)] == '{' &&
		(size_t)fault->position + UTF8_LONGEST > document->size &&
		!strchr("}\n", text[document->size - 1]));
}

static void explain(const struct document *document, const json_error_t *fault,
		    struct steady_error *error)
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
	} else if (ends_early(document, fault)) {
		error_set(error, EINVAL, "truncated", "%s is %s", path,
			  text[strspn(text, DOCUMENT_SPACES)]
				  ? "truncated: its JSON ends early"
				  : "empty, and may have been truncated");
		error_set_remedy(error, "restore it, or delete it and record it again");
	} else {
		error_set(error, EINVAL, "malformed", "%s is not valid JSON: line %d: %s", path,
			  fault->line, fault->text);
	}
}

static int check_format(struct document *document, struct steady_error *error)
{
	uint64_t format;

	json_to_count(json_object_get(document->root, "format"), &format);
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
	return 0;
}

int document_parse(struct document *document, size_t flags, struct steady_error *error)
{
	json_error_t fault;

	normalise(document);
	document->root =
		json_loadb(document->text, document->size, flags | JSON_DECODE_ANY, &fault);
	if (document->root) {
		document->rest = document->text + fault.position;
		document->rest += strspn(document->rest, DOCUMENT_SPACES);
		return check_format(document, error);
	}
	/* Jansson gives no reason when an allocation fails. */
	if (!*fault.text || json_error_code(&fault) == json_error_out_of_memory)
		return error_no_memory(error);
	explain(document, &fault, error);
	return -EINVAL;
}

long document_exit_status(const struct document *document)
{
	return (long)json_number_value(json_object_get(document->root, "exit_status"));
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
