#include "tools/baseline/document.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "tools/baseline/cost.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static void normalise(struct document *document)
{
	char *text = document->text, *end = text + document->size, *kept;

	if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
		memset(text, ' ', strlen(BYTE_ORDER_MARK));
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

int document_read(struct document *document, struct steady_error *error)
{
	int fd = open(document->path, O_RDONLY | O_CLOEXEC);
	ssize_t size = fd < 0 || fstat(fd, &document->identity) < 0
			       ? -errno
			       : file_read_text(fd, &document->text);

	if (fd >= 0)
		close(fd);
	if (size >= 0 && document->text) {
		document->size = size;
		normalise(document);
		return 0;
	}
	free(document->text);
	document->text = NULL;
	return file_read_error(error, (int)-size, document->path);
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

static bool ends_early(const struct document *document, const json_error_t *fault)
{
	const char *text = document->text;

	if (json_error_code(fault) == json_error_premature_end_of_input)
		return true;
	/* A cut within a token reads as a bad token. */
	return fault->position >= (int)document->size && strchr(text, '{') &&
	       !strchr("}\n", text[document->size - 1]);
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
			  text[strspn(text, " \t\n")] ? "truncated: its JSON ends early"
						      : "empty, and may have been truncated");
		error_set_remedy(error, "restore it, or delete it and record it again");
	} else {
		error_set(error, EINVAL, "malformed", "%s is not valid JSON: line %d: %s", path,
			  fault->line, fault->text);
	}
}

json_t *document_parse(const struct document *document, struct steady_error *error)
{
	json_error_t fault;
	json_t *root = json_loadb(document->text, document->size, 0, &fault);
	json_int_t format = json_integer_value(json_object_get(root, "format"));

	if (format == COST_FORMAT)
		return root;
	if (!root) {
		explain(document, &fault, error);
	} else if (format > COST_FORMAT) {
		error_set(error, EINVAL, "newer-format",
			  "%s has the newer format %" JSON_INTEGER_FORMAT
			  "; this steadycount reads format %d",
			  document->path, format, COST_FORMAT);
		error_set_remedy(error, "upgrade steadycount");
	} else {
		document_malformed(error, document->path,
				   "it lacks the \"format\": %d that steadycount writes",
				   COST_FORMAT);
	}
	json_decref(root);
	return NULL;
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

char *document_storable(const char *text)
{
	json_t *valid = json_string(text);
	char *copy, *end;

	if (valid) {
		json_decref(valid);
		return strdup(text);
	}
	copy = end = malloc(4 * strlen(text) + 1);
	for (; copy && *text; text++)
		end += sprintf(end, *text & 0x80 ? "\\x%02x" : "%c", (unsigned char)*text);
	return copy;
}
