#include "json/yajl/tree.h"

#include <errno.h>
#include <search.h>
#include <stdio.h>
#include <string.h>
#include <yajl/yajl_parse.h>

#define FIRST_VALUES 128 /* spares a usual result the cost of growing */

struct builder {
	struct json_tree *tree;
	yajl_handle parser;
	const char *text, *key;
	size_t size;
	char *free_string;
	int level, depth; /* the lists and objects that are open, and how many may be */
	struct {
		size_t container, last_child; /* indexes of values */
	} open[JSON_MAX_DEPTH + 1];
	int error;
};

/* Each callback returns false to end the parse. */

/* With its quotes or what follows it, a token is longer than its copy, so there is always room. */
static const char *keep(struct builder *builder, const void *text, size_t size)
{
	char *copy = builder->free_string;

	builder->free_string += size + 1;
	memcpy(copy, text, size);
	copy[size] = '\0';
	return copy;
}

static inline int add(struct builder *builder, enum json_type type, const char *text, size_t size)
{
	size_t index = builder->tree->values.count;
	struct json *values;

	if (!array_append(&builder->tree->values, builder->key, text, size, .type = type)) {
		builder->error = -ENOMEM;
		return false;
	}
	builder->key = NULL;
	values = builder->tree->values.items;
	if (builder->level) {
		size_t *last = &builder->open[builder->level - 1].last_child;

		if (values[builder->open[builder->level - 1].container].count++)
			values[*last].next = index - *last;
		*last = index;
	}
	return true;
}

static bool is_kept(const struct builder *builder)
{
	return builder->level <= builder->depth;
}

static int on_null(void *builder)
{
	return !is_kept(builder) || add(builder, JSON_NULL, "null", strlen("null"));
}

static int on_boolean(void *builder, int value)
{
	const char *word = value ? "true" : "false";

	return !is_kept(builder) || add(builder, JSON_BOOLEAN, word, strlen(word));
}

static int on_number(void *builder, const char *text, size_t size)
{
	return !is_kept(builder) || add(builder, JSON_NUMBER, keep(builder, text, size), size);
}

/* It would cut the string short. Only an escape makes one, and YAJL decodes those elsewhere. */
static bool holds_nul(const struct builder *builder, const void *text, size_t size)
{
	return (uintptr_t)text - (uintptr_t)builder->text >= builder->size &&
	       memchr(text, '\0', size);
}

static int on_string(void *builder, const unsigned char *text, size_t size)
{
	return !is_kept(builder) || (!holds_nul(builder, text, size) &&
				     add(builder, JSON_STRING, keep(builder, text, size), size));
}

static int on_key(void *context, const unsigned char *text, size_t size)
{
	struct builder *builder = context;

	if (!is_kept(builder))
		return true;
	builder->key = keep(builder, text, size);
	return !holds_nul(builder, text, size);
}

static const char *after_token(const struct builder *builder)
{
	return builder->text + yajl_get_bytes_consumed(builder->parser);
}

static int open_container(struct builder *builder, enum json_type type)
{
	if (is_kept(builder)) {
		builder->open[builder->level].container = builder->tree->values.count;
		if (!add(builder, type, after_token(builder) - 1, 0))
			return false;
	}
	builder->level++;
	return true;
}

static int on_object(void *builder)
{
	return open_container(builder, JSON_OBJECT);
}

static int on_list(void *builder)
{
	return open_container(builder, JSON_LIST);
}

static int on_close(void *context)
{
	struct builder *builder = context;

	builder->level--;
	if (is_kept(builder)) {
		struct json *container =
			&builder->tree->values.items[builder->open[builder->level].container];

		container->size = after_token(builder) - container->text;
	}
	return true;
}

static const yajl_callbacks callbacks = {
	.yajl_null = on_null,
	.yajl_boolean = on_boolean,
	.yajl_number = on_number,
	.yajl_string = on_string,
	.yajl_start_map = on_object,
	.yajl_map_key = on_key,
	.yajl_end_map = on_close,
	.yajl_start_array = on_list,
	.yajl_end_array = on_close,
};

/* YAJL says "lexical error: invalid char in json text.\n". Keep the middle. */
static void describe_fault(struct json_tree *tree, yajl_handle parser, yajl_status status)
{
	char *message = (char *)yajl_get_error(parser, false, NULL, 0);
	const char *colon = message ? strstr(message, ": ") : NULL;
	const char *reason = colon ? colon + strlen(": ") : "";
	int length;

	if (status == yajl_status_client_canceled)
		reason = "a string holds \\u0000";
	length = (int)strlen(reason);
	while (length && strchr(".\n", reason[length - 1]))
		length--;
	snprintf(tree->fault, sizeof(tree->fault), "%.*s", length, reason);
	yajl_free_error(parser, (unsigned char *)message);
}

static int parse(struct builder *builder)
{
	yajl_handle parser = builder->parser;
	yajl_status status;
	int fault = -EINVAL;

	yajl_config(parser, yajl_allow_trailing_garbage, true);
	status = yajl_parse(parser, (const unsigned char *)builder->text, builder->size);
	builder->tree->used = yajl_get_bytes_consumed(parser);
	if (status == yajl_status_ok) {
		status = yajl_complete_parse(parser);
		fault = -ENODATA;
	}
	if (status == yajl_status_ok)
		return 0;
	describe_fault(builder->tree, parser, status);
	return builder->error ?: fault;
}

int json_parse(struct json_tree *tree, const char *text, size_t size, int depth)
{
	struct builder builder = { .tree = tree, .text = text, .size = size, .depth = depth };
	int ret = -ENOMEM;

	*tree = (struct json_tree){ .strings = malloc(size + 1) };
	tree->values.items = malloc(FIRST_VALUES * sizeof(struct json));
	tree->values.capacity = tree->values.items ? FIRST_VALUES : 0;
	builder.free_string = tree->strings;
	builder.parser = tree->strings ? yajl_alloc(&callbacks, NULL, &builder) : NULL;
	if (builder.parser) {
		ret = parse(&builder);
		yajl_free(builder.parser);
	}
	return ret;
}

void json_release(struct json_tree *tree)
{
	free(tree->values.items);
	free(tree->strings);
	*tree = (struct json_tree){ 0 };
}

const struct json *json_get(const struct json *object, const char *key)
{
	json_for_each (member, object, JSON_OBJECT) {
		if (*member->key == *key && strcmp(member->key, key) == 0)
			return member;
	}
	return NULL;
}

const char *json_get_text(const struct json *object, const char *key)
{
	const struct json *value = json_get(object, key);

	return json_type(value) == JSON_STRING ? value->text : NULL;
}

bool json_as_count(const struct json *value, uint64_t *count)
{
	char *end;

	if (json_type(value) == JSON_NUMBER && *value->text != '-') {
		*count = strtoull(value->text, &end, 10);
		if (!*end && *count <= INT64_MAX)
			return true;
	}
	*count = 0;
	return false;
}

static int by_key(const void *left, const void *right)
{
	return strcmp(((const struct json *)left)->key, ((const struct json *)right)->key);
}

static void keep_value(void *value)
{
}

const char *json_repeated_key(const struct json *value)
{
	const char *repeated = NULL;
	void *seen = NULL;

	json_for_each (item, value, json_type(value)) {
		const struct json **first = item->key ? tsearch(item, &seen, by_key) : NULL;

		repeated = first && *first != item ? item->key : json_repeated_key(item);
		if (repeated)
			break;
	}
	tdestroy(seen, keep_value);
	return repeated;
}
