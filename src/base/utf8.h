/* UTF-8, whatever the locale, and with no locale installed. */
#ifndef BASE_UTF8_H
#define BASE_UTF8_H

#include <stdbool.h>
#include <stddef.h>

#define UTF8_LONGEST 4		/* bytes in a character */
#define UTF8_BOM "\xef\xbb\xbf" /* the byte order mark, which some editors put first */

/* Return: the bytes in the valid character at @text, or 0. @character may be NULL. */
size_t utf8_decode(const char *text, wchar_t *character);
bool utf8_is_valid(const char *text);
/* Return: a copy to free(), with U+FFFD for each byte that is not UTF-8; or NULL. */
char *utf8_repair(const char *text);

#endif
