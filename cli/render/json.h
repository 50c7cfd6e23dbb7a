/* What every JSON document shares. */
#ifndef CLI_RENDER_JSON_H
#define CLI_RENDER_JSON_H

#include "json/writer.h"

/* Open an object with "format": 1, and "command" naming the subcommand. Close with json_end(). */
struct json_writer *json_document(FILE *out, enum json_layout layout, const char *command);

#endif
