/* Merging new entries into a baseline file. Those that are not replaced keep their text. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "tools/baseline/baselines.h"
#include "tools/baseline/cost.h"

#define ENTRY_BREAK "\n    "

/* An entry of the file, or one that was put. */
struct item {
	const char *name;
	const struct entry *stored; /* NULL if it was put */
	json_t *parsed;		    /* a stored one has this only if its name is shared */
	size_t age;		    /* the highest is the latest */
};

struct merge {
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
	if (json_array_append_new(baselines->pending, cost_to_entry(cost, name)) < 0)
		return error_no_memory(error);
	return 0;
}

static int by_key(const struct item *a, const struct item *b)
{
	int order = strcmp(a->name, b->name);

	for (int i = 0; !order && i < KEY_COUNT; i++)
		order = strcmp(baselines_key(a->parsed, i), baselines_key(b->parsed, i));
	return order;
}

static int by_key_then_age(const void *left, const void *right)
{
	const struct item *a = left, *b = right;

	return by_key(a, b) ?: COMPARE(a->age, b->age);
}

/* Parse the stored entries called @name: their keys are needed to merge a new one. */
static int parse_namesakes(struct steady_baselines *baselines, struct merge *merge,
			   const char *name, struct steady_error *error)
{
	for (size_t i = outline_find(&baselines->outline, name); i < merge->list.count; i++) {
		struct item *item = &merge->list.items[i];

		if (!item->stored || item->parsed || strcmp(item->name, name) != 0)
			break;
		item->parsed = baselines_parse(baselines, item->stored, error);
		if (!item->parsed)
			return -EINVAL;
	}
	return 0;
}

static int gather(struct steady_baselines *baselines, struct merge *merge,
		  struct steady_error *error)
{
	size_t stored = baselines->outline.entries.count, i;
	json_t *entry;

	for (i = 0; i < stored; i++) {
		const struct entry *old = &baselines->outline.entries.items[i];

		if (!array_append(&merge->list, .name = old->name, .stored = old, .age = i))
			return error_no_memory(error);
	}
	json_array_foreach(baselines->pending, i, entry)
	{
		const char *name = json_string_value(json_object_get(entry, "name"));
		int ret = parse_namesakes(baselines, merge, name, error);

		if (ret < 0)
			return ret;
		if (!array_append(&merge->list, .name = name, .parsed = entry, .age = stored + i))
			return error_no_memory(error);
	}
	array_sort(&merge->list, by_key_then_age);
	return 0;
}

/* Jansson sends a line break on its own, and escapes those within strings. */
static int write_indented(const char *text, size_t size, void *stream)
{
	if (size == 1 && *text == '\n')
		return fputs_unlocked(ENTRY_BREAK, stream) < 0 ? -1 : 0;
	return fwrite_unlocked(text, 1, size, stream) == size ? 0 : -1;
}

/* Return: the index of the next item to keep, from @first on. */
static size_t survivor(const struct merge *merge, size_t first)
{
	const struct item *items = merge->list.items;
	size_t last = first;

	while (items[first].parsed && last + 1 < merge->list.count &&
	       by_key(&items[first], &items[last + 1]) == 0)
		last++;
	return items[last].stored ? first : last;
}

static bool write_file(FILE *stream, const struct outline *outline, const struct merge *merge)
{
	const char *text = outline->document.text, *separator = "";
	bool fine = true;

	if (text) {
		text += strspn(text, " ");
		fwrite(text, 1, outline->list - text, stream);
	} else {
		fprintf(stream, "{\n  \"format\": %d,\n  \"entries\": [", COST_FORMAT);
	}
	for (size_t i = 0; fine && i < merge->list.count; i++, separator = ",") {
		const struct item *item = &merge->list.items[i = survivor(merge, i)];

		fprintf(stream, "%s" ENTRY_BREAK, separator);
		if (item->stored)
			fwrite(item->stored->text, 1, item->stored->size, stream);
		else
			fine = !json_dump_callback(item->parsed, write_indented, stream,
						   JSON_INDENT(2));
	}
	fprintf(stream, "\n  %s", text ? outline->list_end : "]\n}\n");
	return fine && !ferror(stream);
}

static int replace_file(struct steady_baselines *baselines, const struct merge *merge,
			struct steady_error *error)
{
	const struct document *old = &baselines->outline.document;
	char *text = NULL;
	size_t size = 0;
	FILE *stream = open_memstream(&text, &size);
	bool written = stream && write_file(stream, &baselines->outline, merge);
	int ret = 0;

	if (!stream || fclose(stream) != 0 || !written)
		ret = error_no_memory(error);
	else if (!old->text || size != old->size || memcmp(text, old->text, size) != 0)
		ret = file_replace(baselines->path, text, size, FILE_DURABLE, error);
	free(text);
	return ret;
}

/*
 * Lock the file's folder: the file is replaced at each save, and a lock file would litter the
 * user's repository. Return: a descriptor to close, or a negative errno value.
 */
static int lock_folder(const char *path)
{
	char resolved[PATH_MAX];
	int fd, ret = file_follow_links(path, resolved);

	if (ret < 0)
		return ret;
	fd = open(dirname(resolved), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	while (flock(fd, LOCK_EX) < 0) {
		if (errno != EINTR) {
			ret = -errno;
			close(fd);
			return ret;
		}
	}
	return fd;
}

int steady_baselines_save(struct steady_baselines *baselines, struct steady_error *error)
{
	struct merge merge = { 0 };
	int lock, ret;

	if (!json_array_size(baselines->pending))
		return 0;
	lock = lock_folder(baselines->path);
	if (lock < 0)
		return file_write_error(error, -lock, baselines->path);
	ret = baselines_refresh(baselines, true, error) ?: gather(baselines, &merge, error);
	ret = ret ?: replace_file(baselines, &merge, error);
	/* A child that another thread forked meanwhile shares the lock, so closing is not enough.
	 */
	flock(lock, LOCK_UN);
	close(lock);
	for (size_t i = 0; i < merge.list.count; i++) {
		if (merge.list.items[i].stored)
			json_decref(merge.list.items[i].parsed);
	}
	free(merge.list.items);
	outline_release(&baselines->outline);
	if (ret == 0)
		json_array_clear(baselines->pending);
	return ret;
}
