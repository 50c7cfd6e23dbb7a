/* Merging new entries into a baseline file. */
#include <string.h>

#include "base/error.h"
#include "base/file.h"
#include "base/scratch.h"
#include "tools/baseline/baselines.h"
#include "tools/baseline/entry.h"
#include "tools/baseline/layout.h"

enum origin {
	STORED,
	DROPPED,
	PUT,
};

struct item {
	json_t *entry;
	enum origin origin;
	size_t age; /* the highest is the latest */
};

struct entry_list {
	ARRAY(struct item) list;
};

int steady_baselines_put(struct steady_baselines *baselines, const char *name,
			 struct steady_cost *cost, struct steady_error *error)
{
	const struct steady_error *why = steady_cost_error(cost);
	int ret = baselines_check_name(name, error);

	if (ret < 0)
		return ret;
	if (why) {
		if (error)
			*error = *why;
		return -why->code;
	}
	return json_add(baselines->put, NULL, cost_to_entry(cost, name)) ? 0
									 : error_no_memory(error);
}

/* An entry from before the timing was part of a key gives way to one with the default timing. */
static const char *timing_of(const json_t *entry)
{
	const char *timing = entry_condition(entry, STEADY_TIMING);

	return *timing ? timing : STEADY_TIMING_FIXED;
}

static int by_key(const json_t *a, const json_t *b)
{
	int order = strcmp(entry_condition(a, STEADY_SUITE), entry_condition(b, STEADY_SUITE))
			    ?: strcmp(json_text_in(a, "name"), json_text_in(b, "name"));

	for (int i = 0; !order && i < MACHINE_KEY_COUNT; i++)
		order = strcmp(entry_condition(a, i), entry_condition(b, i));
	return order ?: strcmp(timing_of(a), timing_of(b));
}

static int by_key_then_age(const void *left, const void *right)
{
	const struct item *a = left, *b = right;

	return by_key(a->entry, b->entry) ?: COMPARE(a->age, b->age);
}

static bool gather(struct entry_list *merge, const json_t *entries, enum origin origin)
{
	bool fine = true;

	for (size_t i = 0; fine && i < json_array_size(entries); i++) {
		size_t age = merge->list.count;

		fine = array_append(&merge->list, json_array_get(entries, i), origin, age);
	}
	return fine;
}

/* Of the items with one key, a change wins. Stored ones that nothing replaces all stay. */
static json_t *survivors(const struct entry_list *merge)
{
	const struct item *items = merge->list.items;
	json_t *entries = json_array();
	bool fine = entries;

	for (size_t i = 0, last = 0; fine && i < merge->list.count; i++) {
		for (last = last > i ? last : i;
		     last + 1 < merge->list.count &&
		     by_key(items[i].entry, items[last + 1].entry) == 0;)
			last++;
		if (items[last].origin == STORED || (i == last && items[i].origin == PUT))
			fine = json_array_append(entries, items[i].entry) == 0;
	}
	if (fine)
		return entries;
	json_decref(entries);
	return NULL;
}

/* Return: the whole new document, or NULL. What users added to the old one stays. */
static json_t *merged(const struct steady_baselines *baselines)
{
	json_t *old = baselines->document.root;
	json_t *root = old ? json_copy(old) : json_pack("{si}", "format", DOCUMENT_FORMAT);
	struct entry_list merge = { 0 };
	bool fine = gather(&merge, json_object_get(old, "entries"), STORED) &&
		    gather(&merge, baselines->dropped, DROPPED) &&
		    gather(&merge, baselines->put, PUT);

	array_sort(&merge.list, by_key_then_age);
	fine = fine && json_add(root, "entries", survivors(&merge));
	free(merge.list.items);
	if (fine)
		return root;
	json_decref(root);
	return NULL;
}

static int replace_file(struct steady_baselines *baselines, struct steady_error *error)
{
	const struct document *old = &baselines->document;
	json_t *root = merged(baselines);
	char *text = root ? layout_text(root) : NULL;
	int ret = text ? 0 : error_no_memory(error);

	if (text && (!old->text || strcmp(text, old->text) != 0))
		ret = file_replace(baselines->path, text, strlen(text), FILE_DURABLE, error);
	json_decref(root);
	free(text);
	return ret;
}

int steady_baselines_save(struct steady_baselines *baselines, struct steady_error *error)
{
	struct folder_lock lock;
	int ret;

	if (!json_array_size(baselines->put) && !json_array_size(baselines->dropped))
		return 0;
	ret = folder_lock(&lock, baselines->path, error);
	if (ret < 0)
		return ret;
	ret = baselines_refresh(baselines, true, error) ?: replace_file(baselines, error);
	folder_unlock(&lock);
	document_release(&baselines->document);
	if (ret == 0)
		baselines_forget(baselines);
	return ret;
}

void steady_baselines_on_wait(bool (*keep_waiting)(const char *path))
{
	folder_lock_keep_waiting = keep_waiting;
}
