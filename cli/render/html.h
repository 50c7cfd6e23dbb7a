/* Text in a web page. */
#ifndef CLI_RENDER_HTML_H
#define CLI_RENDER_HTML_H

#include <stdio.h>

/* Write @text so that it stays text, in an element or in a quoted attribute. */
void html_write_text(FILE *out, const char *text);

#endif
