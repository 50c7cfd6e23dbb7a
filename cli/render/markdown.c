#include "render/markdown.h"

#include <stdlib.h>
#include <string.h>

#include "render/message.h"
#include "render/text.h"

static void write_fence(FILE *out, size_t length)
{
	while (length--)
		fputc('`', out);
}

void markdown_code(FILE *out, const char *text, bool in_table)
{
	char *escaped, *end;
	size_t longest = 0, run = 0;

	if (!*text)
		return;
	escaped = end = cli_need(malloc(3 * strlen(text) + 1));
	for (const char *next = text; *next; next++) {
		run = *next == '`' ? run + 1 : 0;
		longest = run > longest ? run : longest;
		/* A bar ends a cell even within a span, and a backslash would undo its escape. */
		if (in_table && *next == '|')
			end = stpcpy(end, next > text && next[-1] == '\\' ? " \\" : "\\");
		*end++ = *next;
	}
	*end = '\0';
	write_fence(out, longest + 1);
	fputs(longest ? " " : "", out);
	text_write(out, escaped);
	fputs(longest ? " " : "", out);
	write_fence(out, longest + 1);
	free(escaped);
}
