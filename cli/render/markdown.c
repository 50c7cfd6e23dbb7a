#include "render/markdown.h"

#include <stdlib.h>
#include <string.h>

#include "render/message.h"
#include "render/text.h"

#define LONGEST_FENCE 80 /* that GitHub's parser takes */

/* Return: the fewest backticks that @text never has in a row, or 0 if there is no such fence. */
static int fence_for(const char *text)
{
	bool found[LONGEST_FENCE + 1] = { false };

	for (size_t run; (text = strchr(text, '`')); text += run) {
		run = strspn(text, "`");
		if (run <= LONGEST_FENCE)
			found[run] = true;
	}
	for (int length = 1; length <= LONGEST_FENCE; length++)
		if (!found[length])
			return length;
	return 0;
}

void markdown_code(FILE *out, const char *text, bool in_table)
{
	char *escaped, *end, fence[LONGEST_FENCE + 1] = "";
	int length = fence_for(text);
	const char *padding;

	if (!*text)
		return;
	escaped = end = cli_need(calloc(strlen(text) + 1, 2));
	for (const char *next = text; *next; next++) {
		/* A bar ends a cell even within a span. */
		if (in_table && *next == '|')
			*end++ = '\\';
		*end++ = (char)(*next == '`' && !length ? '?' : *next);
	}
	memset(fence, '`', length ?: 1);
	/* A reader takes one space off each end, unless there is nothing else. */
	padding = text[strspn(text, " ")] && (strchr("` ", *text) || strchr("` ", end[-1])) ? " "
											    : "";
	fprintf(out, "%s%s", fence, padding);
	text_write(out, escaped);
	fprintf(out, "%s%s", padding, fence);
	free(escaped);
}
