/* Users' text in GitHub's Markdown. */
#ifndef CLI_RENDER_MARKDOWN_H
#define CLI_RENDER_MARKDOWN_H

#include <stdbool.h>
#include <stdio.h>

/* Write @text as a code span, in which it can be neither markup, a link nor a mention. */
void markdown_code(FILE *out, const char *text, bool in_table);

#endif
