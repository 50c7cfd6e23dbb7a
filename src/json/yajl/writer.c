#include "json/yajl/writer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <yajl/yajl_gen.h>

#include "base/digits.h"
#include "base/utf8.h"

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"
#define WHOLE_REAL_LIMIT 1e15

static struct digits plain_digits(uint64_t value)
{
	struct digits plain;

	snprintf(plain.text, sizeof(plain.text), "%" PRIu64, value);
	return plain;
}

struct json_writer {
	FILE *out;
	yajl_gen generator;
	uint64_t lists; /* a bit for each open container, the innermost lowest: set for a list */
	/* The innermost waits for its first value: YAJL puts a blank line in an empty one. */
	bool waiting;
};

static void print(void *out, const char *text, size_t size)
{
	if (size == 1)
		putc_unlocked(*text, out);
	else
		fwrite_unlocked(text, 1, size, out);
}

static void add_repaired(struct json_writer *json, const char *text)
{
	char *valid = calloc(strlen(text), strlen(REPLACEMENT_CHARACTER) + 1), *end = valid;

	while (valid && *text) {
		size_t length = utf8_decode(text, NULL);

		end = length ? mempcpy(end, text, length) : stpcpy(end, REPLACEMENT_CHARACTER);
		text += length ?: 1;
	}
	yajl_gen_string(json->generator, (unsigned char *)(valid ?: ""), end - valid);
	free(valid);
}

static void add_string(struct json_writer *json, const char *text)
{
	if (utf8_is_valid(text))
		yajl_gen_string(json->generator, (const unsigned char *)text, strlen(text));
	else
		add_repaired(json, text);
}

static void begin_value(struct json_writer *json, const char *key)
{
	if (json->waiting)
		(json->lists & 1 ? yajl_gen_array_open : yajl_gen_map_open)(json->generator);
	json->waiting = false;
	if (key)
		add_string(json, key);
}

/* YAJL takes a number as text, and writes that as it is. */
static void add_verbatim(struct json_writer *json, const char *key, const char *text)
{
	begin_value(json, key);
	yajl_gen_number(json->generator, text, strlen(text));
}

struct json_writer *json_begin(FILE *out, enum json_layout layout)
{
	struct json_writer *json = malloc(sizeof(*json));
	yajl_gen generator = json ? yajl_gen_alloc(NULL) : NULL;

	if (!generator) {
		free(json);
		return NULL;
	}
	yajl_gen_config(generator, yajl_gen_print_callback, print, out);
	yajl_gen_config(generator, yajl_gen_beautify, layout == JSON_INDENTED);
	yajl_gen_config(generator, yajl_gen_indent_string, "  ");
	*json = (struct json_writer){ out, generator, .waiting = true };
	return json;
}

struct json_writer *json_begin_line(struct json_writer *outer)
{
	add_verbatim(outer, NULL, "");
	return json_begin(outer->out, JSON_ONE_LINE);
}

void json_end(struct json_writer *json)
{
	json_close(json);
	yajl_gen_free(json->generator);
	free(json);
}

static void open_container(struct json_writer *json, const char *key, bool list)
{
	begin_value(json, key);
	json->lists = json->lists << 1 | list;
	json->waiting = true;
}

void json_open_object(struct json_writer *json, const char *key)
{
	open_container(json, key, false);
}

void json_open_list(struct json_writer *json, const char *key)
{
	open_container(json, key, true);
}

void json_close(struct json_writer *json)
{
	bool list = json->lists & 1, empty = json->waiting;

	json->lists >>= 1;
	json->waiting = false;
	if (empty)
		add_verbatim(json, NULL, list ? "[]" : "{}");
	else
		(list ? yajl_gen_array_close : yajl_gen_map_close)(json->generator);
}

void json_null(struct json_writer *json, const char *key)
{
	begin_value(json, key);
	yajl_gen_null(json->generator);
}

void json_flag(struct json_writer *json, const char *key, bool value)
{
	begin_value(json, key);
	yajl_gen_bool(json->generator, value);
}

void json_count(struct json_writer *json, const char *key, uint64_t value)
{
	add_verbatim(json, key, plain_digits(value).text);
}

void json_count_if(struct json_writer *json, const char *key, bool known, uint64_t value)
{
	if (known)
		json_count(json, key, value);
	else
		json_null(json, key);
}

void json_real(struct json_writer *json, const char *key, double value)
{
	char text[40];

	if (!isfinite(value)) {
		json_null(json, key);
		return;
	}
	/* A whole one keeps its point, so that a reader gives each value of a key one type. */
	if (value >= 0 && value < WHOLE_REAL_LIMIT && value == (double)(uint64_t)value)
		stpcpy(stpcpy(text, plain_digits((uint64_t)value).text), ".0");
	else if (strfromd(text, sizeof(text), "%.15g", value) > 0 && !strpbrk(text, ".e"))
		stpcpy(strchr(text, '\0'), ".0");
	add_verbatim(json, key, text);
}

void json_text(struct json_writer *json, const char *key, const char *text)
{
	begin_value(json, key);
	if (text)
		add_string(json, text);
	else
		yajl_gen_null(json->generator);
}

void json_texts(struct json_writer *json, const char *key, const char *const *texts, size_t count)
{
	json_open_list(json, key);
	for (size_t i = 0; i < count; i++)
		json_text(json, NULL, texts[i]);
	json_close(json);
}
