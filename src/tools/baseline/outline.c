#include "tools/baseline/outline.h"

#include <errno.h>
#include <string.h>

#include "base/error.h"

#define OUTLINE_DEPTH 3 /* to reach the members of an entry */

static int by_name(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return strcmp(a->name, b->name) ?: COMPARE(a->json, b->json);
}

static int list_entries(struct outline *outline, struct steady_error *error)
{
	size_t lists = 0;
	bool named = true;

	json_for_each (member, outline->document.root, JSON_OBJECT)
		lists += strcmp(member->key, "entries") == 0;
	outline->list = json_get(outline->document.root, "entries");
	json_for_each (entry, outline->list, JSON_LIST) {
		const char *name = json_get_text(entry, "name");

		named &= name != NULL;
		if (!array_append(&outline->entries, name, entry))
			return error_no_memory(error);
	}
	if (lists != 1 || outline->list->type != JSON_LIST || !named)
		return document_malformed(error, outline->document.path,
					  "a baseline file has one list of \"entries\", "
					  "each with a \"name\"");
	array_sort(&outline->entries, by_name);
	return 0;
}

int outline_read(struct outline *outline, const char *path, struct steady_error *error)
{
	int ret;

	*outline = (struct outline){ .document.path = path };
	ret = document_read(&outline->document, error);
	if (ret < 0)
		return ret == -ENOENT ? 0 : ret;
	ret = document_parse(&outline->document, OUTLINE_DEPTH, NULL, error)
		      ?: list_entries(outline, error);
	if (ret < 0)
		outline_release(outline);
	return ret;
}

void outline_release(struct outline *outline)
{
	free(outline->entries.items);
	document_release(&outline->document);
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
