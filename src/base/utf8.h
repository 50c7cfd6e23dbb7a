/* UTF-8, whatever the locale, and with no locale installed. */
#ifndef BASE_UTF8_H
#define BASE_UTF8_H

#include <stdbool.h>
#include <stddef.h>

#define UTF8_BOM "\xef\xbb\xbf" /* the byte order mark, which some editors put first */

/* Return: the bytes in the valid character at @text, or 0. @character may be NULL. */
size_t utf8_decode(const char *text, wchar_t *character);
bool utf8_is_valid(const char *text);

#endif
