#include "render/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "render/message.h"
#include "render/text.h"

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

json_t *json_document(const char *command)
{
	return json_pack("{si ss}", "format", JSON_FORMAT, "command", command);
}

static json_t *repaired(const char *text)
{
	char *valid = cli_need(calloc(strlen(text) + 1, strlen(REPLACEMENT_CHARACTER)));
	json_t *string;

	for (char *next = valid; *text;) {
		size_t length = text_character(text);

		next = length ? mempcpy(next, text, length) : stpcpy(next, REPLACEMENT_CHARACTER);
		text += length ? length : 1;
	}
	string = json_string(valid);
	free(valid);
	return string;
}

json_t *json_text(const char *text)
{
	json_t *string = text ? json_string(text) : json_null();

	return string || !text ? string : repaired(text);
}

json_t *json_texts(char *const texts[])
{
	json_t *array = json_array();

	for (; *texts; texts++)
		json_array_append_new(array, json_text(*texts));
	return array;
}

json_t *json_count(uint64_t value)
{
	/* Jansson's integers are signed. */
	return value <= INT64_MAX ? json_integer((json_int_t)value) : json_real((double)value);
}

json_t *json_finite(double value)
{
	return isfinite(value) ? json_real(value) : json_null();
}

void json_finish(json_t *document, FILE *out)
{
	json_dumpf(document, out, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
	fputc('\n', out);
	json_decref(document);
}
