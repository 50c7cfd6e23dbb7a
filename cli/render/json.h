/* What every JSON document shares. */
#ifndef CLI_RENDER_JSON_H
#define CLI_RENDER_JSON_H

#include "json/values.h"

/*
 * Return: an object with "format": 1, and "command" naming the subcommand. From then on, Jansson
 * ends the program if it runs out of memory, so nothing that adds to a tree needs to be checked.
 */
json_t *json_document(const char *command);

/* Each of these writes @json and releases it. */
void json_write(FILE *out, json_t *json);
void json_write_line(FILE *out, json_t *json);
/* With @flags as for json_dumpf(), and no line feed after it. */
void json_write_part(FILE *out, json_t *json, size_t flags);

#endif
