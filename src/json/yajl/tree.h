/*
 * Parsed JSON. YAJL parses, and its events fill one array: its own tree, which allocates for each
 * value, takes three to six times as long, and does not say where a value lies in the text.
 */
#ifndef JSON_TREE_H
#define JSON_TREE_H

#include <stdint.h>

#include "base/array.h"

enum json_type {
	JSON_ABSENT,
	JSON_NULL,
	JSON_BOOLEAN,
	JSON_NUMBER,
	JSON_STRING,
	JSON_LIST,
	JSON_OBJECT,
};

struct json {
	const char *key; /* NULL unless it is a member of an object */
	/* A scalar's value, ending with NUL; or where a list or object lies in the parsed text. */
	const char *text;
	uint32_t size;	/* of @text */
	uint32_t count; /* of its elements or members; the first follows it in the array */
	uint32_t next;	/* how far on its next sibling is, or 0 */
	enum json_type type;
};

struct json_tree {
	ARRAY(struct json) values; /* the root is the first */
	char *strings;
	size_t used; /* the bytes of text up to the end of the root, or up to the fault */
	char fault[96];
};

#define JSON_MAX_DEPTH 8

/*
 * Parse the first value in @text, which is under 4 GiB and must outlast @tree. What lies within
 * more than @depth lists and objects is checked, but not kept. Release @tree in any case.
 * Return: 0, -ENODATA if the text ends early, -EINVAL if it is not JSON, or -ENOMEM.
 */
int json_parse(struct json_tree *tree, const char *text, size_t size, int depth);
void json_release(struct json_tree *tree);

/* All that follows takes NULL for an absent value. */

static inline enum json_type json_type(const struct json *value)
{
	return value ? value->type : JSON_ABSENT;
}

/* Return: the first element or member of @value if it is of @type, else NULL. */
static inline const struct json *json_first(const struct json *value, enum json_type type)
{
	return value && value->type == type && value->count ? value + 1 : NULL;
}

static inline const struct json *json_next(const struct json *item)
{
	return item->next ? item + item->next : NULL;
}

#define json_for_each(item, value, type) \
	for (const struct json *(item) = json_first(value, type); item; (item) = json_next(item))

/* Return: the first member of @object that has @key, or NULL. */
const struct json *json_get(const struct json *object, const char *key);
/* Return: that member if it is a string, else NULL. */
const char *json_get_text(const struct json *object, const char *key);
/* Return: whether @value is a whole number from 0 to INT64_MAX. If not, @count is 0. */
bool json_as_count(const struct json *value, uint64_t *count);
/* Return: a key that an object within @value has twice, or NULL. */
const char *json_repeated_key(const struct json *value);

#endif
