#include "tools/baseline/outline.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "base/error.h"
#include "tools/baseline/cost.h"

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

/* Called for each member or element in place of skip_value(). @key is quoted, or NULL. */
typedef const char *visitor(const char *key, const char *value, void *context);

static const char *skip_value(const char *key, const char *at, void *depth);

static const char *skip_container(const char *at, visitor *visit, void *context)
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

static const char *skip_value(const char *key, const char *at, void *depth)
{
	int deeper = depth ? *(int *)depth + 1 : 1;

	if (*at == '{' || *at == '[')
		return deeper < MAX_DEPTH ? skip_container(at, skip_value, &deeper) : NULL;
	return *at == '"' ? skip_string(at) : skip_scalar(at);
}

static bool is_key(const char *key, const char *quoted)
{
	return strncmp(key, quoted, strlen(quoted)) == 0;
}

static char *decode_string(const char *start, const char *end)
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

static const char *visit_field(const char *key, const char *value, void *context)
{
	const char *end = skip_value(key, value, NULL);
	char **name = context;

	if (end && *value == '"' && is_key(key, "\"name\"")) {
		free(*name);
		*name = decode_string(value, end);
	}
	return end;
}

static const char *visit_entry(const char *key, const char *value, void *context)
{
	struct outline *outline = context;
	char *name = NULL;
	const char *end = *value == '{' ? skip_container(value, visit_field, &name) : NULL;

	if (end && name && array_append(&outline->entries, name, value, end - value))
		return end;
	free(name);
	return NULL;
}

struct root {
	struct outline *outline;
	bool known_format;
};

static const char *visit_root(const char *key, const char *value, void *context)
{
	struct root *root = context;
	const char *end;

	if (is_key(key, "\"entries\"")) {
		if (*value != '[' || root->outline->list)
			return NULL;
		end = skip_container(value, visit_entry, root->outline);
		root->outline->list = value + 1;
		root->outline->list_end = end ? end - 1 : NULL;
		return end;
	}
	end = skip_value(key, value, NULL);
	if (is_key(key, "\"format\""))
		root->known_format = end == value + 1 && *value == '0' + COST_FORMAT;
	return end;
}

static bool scan(struct outline *outline)
{
	const char *text = outline->document.text, *at = skip_space(text);
	struct root root = { .outline = outline };

	at = *at == '{' ? skip_container(at, visit_root, &root) : NULL;
	return at && skip_space(at) == text + outline->document.size && root.known_format &&
	       outline->list;
}

static int by_name(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return strcmp(a->name, b->name) ?: COMPARE(a->text, b->text);
}

int outline_read(struct outline *outline, const char *path, struct steady_error *error)
{
	json_t *root;
	int ret;

	*outline = (struct outline){ .document.path = path };
	ret = document_read(&outline->document, error);
	if (ret < 0)
		return ret == -ENOENT ? 0 : ret;
	if (scan(outline)) {
		array_sort(&outline->entries, by_name);
		return 0;
	}
	/* The full parser can say what is wrong, and where. */
	root = document_parse(&outline->document, error);
	if (root)
		document_malformed(error, path,
				   "a baseline file has one list of \"entries\", "
				   "each with a \"name\"");
	json_decref(root);
	outline_release(outline);
	return -EINVAL;
}

void outline_release(struct outline *outline)
{
	for (size_t i = 0; i < outline->entries.count; i++)
		free(outline->entries.items[i].name);
	free(outline->entries.items);
	free(outline->document.text);
	*outline = (struct outline){ 0 };
}

size_t outline_find(const struct outline *outline, const char *name)
{
	size_t low = 0, high = outline->entries.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (strcmp(outline->entries.items[middle].name, name) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}
