#include "render/json.h"

#include "render/message.h"
#include "json/document.h"

struct json_writer *json_document(FILE *out, enum json_layout layout, const char *command)
{
	struct json_writer *json = cli_need(json_begin(out, layout));

	json_count(json, "format", DOCUMENT_FORMAT);
	json_text(json, "command", command);
	return json;
}
