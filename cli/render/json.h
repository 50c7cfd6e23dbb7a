/* What every JSON document shares. */
#ifndef CLI_RENDER_JSON_H
#define CLI_RENDER_JSON_H

#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

#define JSON_FORMAT 1

/* Return: an object with "format": 1, and "command" naming the subcommand that wrote it. */
json_t *json_document(const char *command);
/* Return: null for NULL, else a string with U+FFFD for each byte that is not UTF-8. */
json_t *json_text(const char *text);
/* Return: an array of json_text(), from a list that ends with NULL. */
json_t *json_texts(char *const texts[]);
json_t *json_count(uint64_t value);
json_t *json_finite(double value); /* null unless finite */

/* Write @document, indented, and release it. */
void json_finish(json_t *document, FILE *out);

#endif
