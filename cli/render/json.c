#include "render/json.h"

#include <stdlib.h>

#include "render/message.h"
#include "json/document.h"

static void *allocate(size_t size)
{
	return cli_need(malloc(size));
}

json_t *json_document(const char *command)
{
	json_set_alloc_funcs(allocate, free);
	return json_pack("{si ss}", "format", DOCUMENT_FORMAT, "command", command);
}

void json_write_part(FILE *out, json_t *json, size_t flags)
{
	json_dumpf(json, out, flags | JSON_FRACTIONS);
	json_decref(json);
}

void json_write(FILE *out, json_t *json)
{
	json_write_part(out, json, JSON_INDENT(2));
	fputc('\n', out);
}

void json_write_line(FILE *out, json_t *json)
{
	json_write_part(out, json, JSON_COMPACT);
	fputc('\n', out);
}
