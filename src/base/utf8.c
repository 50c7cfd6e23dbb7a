#include "base/utf8.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include "base/lock.h"

#define LAST_CHARACTER 0x10ffff
#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

/* Unlike mbrtowc(), this conversion is built into glibc, and needs no file. */
static size_t convert(const char *text, wchar_t *character)
{
	static iconv_t decoder;
	char *in = (char *)text, *out = (char *)character;
	size_t in_left = strnlen(text, UTF8_LONGEST), out_left = sizeof(*character);

	library_lock();
	if (!decoder)
		decoder = iconv_open("WCHAR_T", "UTF-8");
	if (decoder != (iconv_t)-1)
		iconv(decoder, &in, &in_left, &out, &out_left);
	library_unlock();
	return out_left || *character > LAST_CHARACTER ? 0 : in - text;
}

size_t utf8_decode(const char *text, wchar_t *character)
{
	wchar_t decoded = (unsigned char)*text;
	size_t length = decoded < 0x80 ? 1 : convert(text, &decoded);

	if (character)
		*character = decoded;
	return length;
}

bool utf8_is_valid(const char *text)
{
	for (size_t length; *text && (length = *text & 0x80 ? utf8_decode(text, NULL) : 1);)
		text += length;
	return !*text;
}

char *utf8_repair(const char *text)
{
	char *valid = calloc(strlen(text) + 1, strlen(REPLACEMENT_CHARACTER)), *end = valid;

	while (valid && *text) {
		size_t length = utf8_decode(text, NULL);

		end = length ? mempcpy(end, text, length) : stpcpy(end, REPLACEMENT_CHARACTER);
		text += length ?: 1;
	}
	return valid;
}
