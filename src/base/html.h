/* Text in a web page. */
#ifndef BASE_HTML_H
#define BASE_HTML_H

#include <stdio.h>

/*
 * Write @text so that it stays text, in an element or in a quoted attribute. Each control character
 * and each byte that is not UTF-8 becomes "?".
 */
void html_write_text(FILE *out, const char *text);

#endif
