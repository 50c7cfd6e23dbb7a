#include "base/html.h"

#include <string.h>

#include "base/utf8.h"

void html_write_text(FILE *out, const char *text)
{
	while (*text) {
		size_t length = utf8_decode(text, NULL);

		if (!length || (unsigned char)*text < ' ')
			fputc('?', out);
		else if (strchr("<>&\"'", *text))
			fprintf(out, "&#%d;", *text);
		else
			fwrite(text, 1, length, out);
		text += length ? length : 1;
	}
}
