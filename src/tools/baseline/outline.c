#include "tools/baseline/outline.h"

#include <errno.h>
#include <string.h>

#include "base/error.h"
#include "tools/baseline/cost.h"
#include "tools/baseline/scan.h"

static const char *visit_field(const char *key, const char *value, void *context)
{
	const char *end = scan_value(key, value, NULL);

	scan_keep_text(key, "\"name\"", value, end, context);
	return end;
}

static const char *visit_entry(const char *key, const char *value, void *context)
{
	struct outline *outline = context;
	char *name = NULL;
	const char *end = *value == '{' ? scan_container(value, visit_field, &name) : NULL;

	if (end && name && array_append(&outline->entries, name, value, end - value))
		return end;
	free(name);
	return NULL;
}

struct root {
	struct outline *outline;
	bool known_format;
};

static const char *visit_root(const char *key, const char *value, void *context)
{
	struct root *root = context;
	const char *end;

	if (scan_is_key(key, "\"entries\"")) {
		if (*value != '[' || root->outline->list)
			return NULL;
		end = scan_container(value, visit_entry, root->outline);
		root->outline->list = value + 1;
		root->outline->list_end = end ? end - 1 : NULL;
		return end;
	}
	end = scan_value(key, value, NULL);
	if (scan_is_key(key, "\"format\""))
		root->known_format = end == value + 1 && *value == '0' + COST_FORMAT;
	return end;
}

static int by_name(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return strcmp(a->name, b->name) ?: COMPARE(a->text, b->text);
}

int outline_read(struct outline *outline, const char *path, struct steady_error *error)
{
	struct root top = { .outline = outline };
	json_t *root;
	int ret;

	*outline = (struct outline){ .document.path = path };
	ret = document_read(&outline->document, error);
	if (ret < 0)
		return ret == -ENOENT ? 0 : ret;
	if (scan_document(&outline->document, visit_root, &top) && top.known_format &&
	    outline->list) {
		array_sort(&outline->entries, by_name);
		return 0;
	}
	/* The full parser can say what is wrong, and where. */
	root = document_parse(&outline->document, error);
	if (root)
		document_malformed(error, path,
				   "a baseline file has one list of \"entries\", "
				   "each with a \"name\"");
	json_decref(root);
	outline_release(outline);
	return -EINVAL;
}

void outline_release(struct outline *outline)
{
	for (size_t i = 0; i < outline->entries.count; i++)
		free(outline->entries.items[i].name);
	free(outline->entries.items);
	free(outline->document.text);
	*outline = (struct outline){ 0 };
}

size_t outline_find(const struct outline *outline, const char *name)
{
	size_t low = 0, high = outline->entries.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (strcmp(outline->entries.items[middle].name, name) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}
