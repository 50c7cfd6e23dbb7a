/* Counts, fractions and users' text in Jansson's trees, which cannot hold them all as they are. */
#ifndef JSON_VALUES_H
#define JSON_VALUES_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* For json_dump*(): as many digits as any double holds, so that 0.1 is written as 0.1. */
#define JSON_FRACTIONS JSON_REAL_PRECISION(15)

/*
 * Each of these adds a value to @parent: to an object under @key, or to a list if @key is NULL.
 * In keys and texts, each byte that is not UTF-8 becomes U+FFFD.
 * Return: the value, which belongs to @parent; or NULL for lack of memory, or if @parent is NULL.
 */

/* Take over the reference to @value. */
json_t *json_add(json_t *parent, const char *key, json_t *value);
json_t *json_add_object(json_t *parent, const char *key);
json_t *json_add_list(json_t *parent, const char *key);
json_t *json_add_flag(json_t *parent, const char *key, bool value);
/* Jansson's integers end at INT64_MAX. A larger count stays exact, as a string of digits. */
json_t *json_add_count(json_t *parent, const char *key, uint64_t value);
/* null unless @known. */
json_t *json_add_count_if(json_t *parent, const char *key, bool known, uint64_t value);
/* null unless finite. */
json_t *json_add_real(json_t *parent, const char *key, double value);
/* null for NULL. */
json_t *json_add_text(json_t *parent, const char *key, const char *text);
/* A list of @count texts. */
json_t *json_add_texts(json_t *parent, const char *key, const char *const *texts, size_t count);

/* These take NULL for an absent value. */

/* Return: the member @key of @object if it is a string, else NULL. */
const char *json_text_in(const json_t *object, const char *key);
/* Return: whether @value is a whole number from 0 to INT64_MAX. If not, @count is 0. */
bool json_to_count(const json_t *value, uint64_t *count);

#endif
