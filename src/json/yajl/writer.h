/* Writing JSON to a stream as it is made, through YAJL. */
#ifndef JSON_WRITER_H
#define JSON_WRITER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Jansson has functions of these names. */
#define json_null json_write_null
#define json_real json_write_real

struct json_writer;

enum json_layout {
	JSON_ONE_LINE, /* with no line feed after it */
	JSON_INDENTED,
};

/* Open an object on @out. Return: NULL for lack of memory. */
struct json_writer *json_begin(FILE *out, enum json_layout layout);
/* The same for an element of the list that is open in @outer, on one line. */
struct json_writer *json_begin_line(struct json_writer *outer);
/* Close that object, and release @json. A failure to write is left in the stream's state. */
void json_end(struct json_writer *json);

/* Each of these adds a value: to an object under @key, or to a list if @key is NULL. */

void json_open_object(struct json_writer *json, const char *key);
void json_open_list(struct json_writer *json, const char *key);
void json_close(struct json_writer *json);

void json_null(struct json_writer *json, const char *key);
void json_flag(struct json_writer *json, const char *key, bool value);
void json_count(struct json_writer *json, const char *key, uint64_t value);
/* null unless @known. */
void json_count_if(struct json_writer *json, const char *key, bool known, uint64_t value);
/* null unless finite. The locale must be "C". */
void json_real(struct json_writer *json, const char *key, double value);
/* null for NULL. Here and in keys, each byte that is not UTF-8 becomes U+FFFD. */
void json_text(struct json_writer *json, const char *key, const char *text);
/* A list of @count texts. */
void json_texts(struct json_writer *json, const char *key, const char *const *texts, size_t count);

#endif
