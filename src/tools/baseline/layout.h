/* How a baseline file is laid out, so that a change of cost alters a line and moves none. */
#ifndef TOOLS_BASELINE_LAYOUT_H
#define TOOLS_BASELINE_LAYOUT_H

#include "json/values.h"

/* Return: the text of @document, to free(), or NULL for lack of memory. */
char *layout_text(json_t *document);

#endif
