/* Jansson writes every key and value. Its own indentation would give each count of a list a line.
 */
#include "tools/baseline/layout.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

#define INDENT 2
#define ENTRY_DEPTH 2 /* deeper keys are sorted, but for those of a profile itself */

static bool write_value(FILE *out, json_t *value, int depth);

static int by_text(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static bool write_on_one_line(FILE *out, const json_t *value)
{
	return json_dumpf(value, out, JSON_ENCODE_ANY | JSON_FRACTIONS) == 0;
}

static bool write_object(FILE *out, json_t *object, int depth)
{
	ARRAY(const char *) keys = { 0 };
	const char *key;
	json_t *value;
	bool fine = true;

	json_object_foreach(object, key, value) fine &= array_append(&keys, key);
	if (depth > ENTRY_DEPTH &&
	    !json_is_string(json_array_get(json_object_get(object, "columns"), 0)))
		array_sort(&keys, by_text);
	for (size_t i = 0; fine && i < keys.count; i++) {
		json_t *name = json_string_nocheck(keys.items[i]);

		fprintf(out, "%s\n%*s", i ? "," : "{", (depth + 1) * INDENT, "");
		fine = write_on_one_line(out, name) && fputs(": ", out) >= 0 &&
		       write_value(out, json_object_get(object, keys.items[i]), depth + 1);
		json_decref(name);
	}
	fprintf(out, "\n%*s}", depth * INDENT, "");
	free(keys.items);
	return fine;
}

static bool write_list(FILE *out, const json_t *list, int depth)
{
	bool fine = true;

	for (size_t i = 0; fine && i < json_array_size(list); i++) {
		fprintf(out, "%s\n%*s", i ? "," : "[", (depth + 1) * INDENT, "");
		fine = write_value(out, json_array_get(list, i), depth + 1);
	}
	fprintf(out, "\n%*s]", depth * INDENT, "");
	return fine;
}

static bool write_value(FILE *out, json_t *value, int depth)
{
	if (json_object_size(value))
		return write_object(out, value, depth);
	if (json_is_object(json_array_get(value, 0)))
		return write_list(out, value, depth);
	return write_on_one_line(out, value);
}

char *layout_text(json_t *document)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	bool fine = out && write_value(out, document, 0) && fputc('\n', out) >= 0 && !ferror(out);

	if (out && fclose(out) == 0 && fine)
		return text;
	free(text);
	return NULL;
}
