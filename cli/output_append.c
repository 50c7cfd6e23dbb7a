#include "output_append.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/utf8.h"
#include "render/draft.h"

/* Whether @old begins with the same line as @text, however it was saved since. */
static bool has_heading(FILE *old, const char *text)
{
	size_t capacity = 0, length = strcspn(text, "\n");
	char *line = NULL;
	const char *heading =
		getline(&line, &capacity, old) > 0 ? line + strspn(line, UTF8_BOM) : "";
	bool same = strcspn(heading, "\r\n") == length && strncmp(heading, text, length) == 0;

	free(line);
	return same;
}

/* Return: what must come between @old and a result. A paragraph needs a blank line before it. */
static const char *separator(FILE *old, bool paragraph)
{
	char end[2] = "";

	if (fseek(old, -1, SEEK_END) < 0)
		return "";
	end[1] = (char)fgetc(old);
	if (fseek(old, -2, SEEK_END) == 0)
		end[0] = (char)fgetc(old);
	if (end[1] != '\n')
		return paragraph ? "\n\n" : "\n";
	return paragraph && end[0] != '\n' ? "\n" : "";
}

/* One write keeps a result whole among those of other processes. */
static int write_or_undo(int fd, const char *text, size_t size)
{
	off_t start = lseek(fd, 0, SEEK_END);
	int ret = file_write_all(fd, text, size);
	off_t end = lseek(fd, 0, SEEK_CUR);

	if (ret < 0 && end - start < (off_t)size && end == lseek(fd, 0, SEEK_END))
		(void)!ftruncate(fd, start);
	return ret;
}

int output_append(int fd, const char *path, const struct view *view, const char *text, size_t size)
{
	FILE *old = fopen(path, "re");
	struct draft whole;
	size_t skipped = 0;
	int ret;

	draft_open(&whole);
	if (old) {
		if (view->format == CLI_CSV && size && has_heading(old, text))
			skipped = strcspn(text, "\n") + 1;
		fputs(separator(old, view->format == CLI_MARKDOWN || view->format == CLI_TABLE),
		      whole.out);
		fclose(old);
	}
	fwrite(text + skipped, 1, size - skipped, whole.out);
	draft_close(&whole);
	ret = write_or_undo(fd, whole.text, whole.size);
	free(whole.text);
	return ret;
}
