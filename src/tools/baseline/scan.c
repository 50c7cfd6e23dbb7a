#include "tools/baseline/scan.h"

#include <ctype.h>
#include <string.h>

#define MAX_DEPTH 64

/* Each skip function takes the start of a token, and returns what follows it, or NULL. */

static const char *skip_space(const char *at)
{
	while (*at == ' ' || *at == '\n' || *at == '\t')
		at++;
	return at;
}

static const char *skip_string(const char *at)
{
	if (*at != '"')
		return NULL;
	for (at++;; at += 2) {
		at += strcspn(at, "\"\\\n");
		if (*at == '"')
			return at + 1;
		if (*at != '\\' || !at[1] || !strchr("\"\\/bfnrtu", at[1]))
			return NULL;
	}
}

static const char *skip_scalar(const char *at)
{
	const char *end = at;
	json_t *value;

	while (*end >= '0' && *end <= '9')
		end++;
	if (end > at && (*at != '0' || end == at + 1) && *end != '.' && tolower(*end) != 'e')
		return end;
	end = at + strcspn(at, ",]} \t\n");
	value = json_loadb(at, end - at, JSON_DECODE_ANY, NULL);
	json_decref(value);
	return value ? end : NULL;
}

const char *scan_container(const char *at, scan_visitor *visit, void *context)
{
	char closer = *at == '{' ? '}' : ']';

	at = skip_space(at + 1);
	if (*at == closer)
		return at + 1;
	for (;; at = skip_space(at + 1)) {
		const char *key = closer == '}' ? at : NULL;

		if (key) {
			at = skip_string(key);
			if (!at || *(at = skip_space(at)) != ':')
				return NULL;
			at = skip_space(at + 1);
		}
		at = visit(key, at, context);
		if (!at || *(at = skip_space(at)) != ',')
			return at && *at == closer ? at + 1 : NULL;
	}
}

const char *scan_value(const char *key, const char *at, void *depth)
{
	int deeper = depth ? *(int *)depth + 1 : 1;

	if (*at == '{' || *at == '[')
		return deeper < MAX_DEPTH ? scan_container(at, scan_value, &deeper) : NULL;
	return *at == '"' ? skip_string(at) : skip_scalar(at);
}

bool scan_is_key(const char *key, const char *quoted)
{
	return strncmp(key, quoted, strlen(quoted)) == 0;
}

static char *decode(const char *start, const char *end)
{
	json_t *string;
	char *text;

	if (!memchr(start, '\\', end - start))
		return strndup(start + 1, end - start - 2);
	string = json_loadb(start, end - start, JSON_DECODE_ANY, NULL);
	text = string ? strdup(json_string_value(string)) : NULL;
	json_decref(string);
	return text;
}

void scan_keep_text(const char *key, const char *quoted, const char *value, const char *end,
		    char **text)
{
	if (end && *value == '"' && scan_is_key(key, quoted)) {
		free(*text);
		*text = decode(value, end);
	}
}

bool scan_document(const struct document *document, scan_visitor *visit, void *context)
{
	const char *at = skip_space(document->text);

	at = *at == '{' ? scan_container(at, visit, context) : NULL;
	return at && skip_space(at) == document->text + document->size;
}
