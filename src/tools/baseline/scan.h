/*
 * Walking JSON text without building it. Jansson would take most of a second over 10,000 entries
 * or 100,000 functions; it still parses the rest, and explains whatever is refused here.
 */
#ifndef TOOLS_BASELINE_SCAN_H
#define TOOLS_BASELINE_SCAN_H

#include "tools/baseline/document.h"

/*
 * Called for each member, with its quoted @key, or each element, with none.
 * Return: what follows @value, or NULL to refuse it. So do the two functions below.
 */
typedef const char *scan_visitor(const char *key, const char *value, void *context);

/* Check the grammar of a value. Pass NULL for @depth. */
const char *scan_value(const char *key, const char *at, void *depth);
/* Visit the contents of the object or array at @at. */
const char *scan_container(const char *at, scan_visitor *visit, void *context);
/* Visit the members of @document. Return: whether it is one object, and nothing was refused. */
bool scan_document(const struct document *document, scan_visitor *visit, void *context);

bool scan_is_key(const char *key, const char *quoted);
/* If @key is @quoted, and a string runs from @value to @end, decode it into @text, to free(). */
void scan_keep_text(const char *key, const char *quoted, const char *value, const char *end,
		    char **text);

#endif
