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
	struct entry entry;
	bool stored;
	size_t age; /* the highest is the latest */
};

struct merge {
	ARRAY(struct item) list;
};

int steady_baselines_put(struct steady_baselines *baselines, const char *name,
			 struct steady_cost *cost, struct steady_error *error)
{
	const struct steady_error *why = steady_cost_error(cost);
	struct pending put = { 0 };
	int ret = baselines_check_name(name, error);

	if (ret < 0)
		return ret;
	if (why) {
		if (error)
			*error = *why;
		return -why->code;
	}
	put.text = cost_to_entry(cost, name);
	if (put.text && json_parse(&put.tree, put.text, strlen(put.text), 1) == 0 &&
	    array_append(&baselines->pending, put.text, put.tree))
		return 0;
	json_release(&put.tree);
	free(put.text);
	return error_no_memory(error);
}

static int by_key(const struct item *a, const struct item *b)
{
	int order = strcmp(a->entry.name, b->entry.name);

	for (int i = 0; !order && i < KEY_COUNT; i++)
		order = strcmp(baselines_key(a->entry.json, i), baselines_key(b->entry.json, i));
	return order;
}

static int by_key_then_age(const void *left, const void *right)
{
	const struct item *a = left, *b = right;

	return by_key(a, b) ?: COMPARE(a->age, b->age);
}

static int gather(struct steady_baselines *baselines, struct merge *merge,
		  struct steady_error *error)
{
	size_t stored = baselines->outline.entries.count;
	bool fine = true;

	for (size_t i = 0; fine && i < stored; i++)
		fine = array_append(&merge->list, baselines->outline.entries.items[i], true, i);
	for (size_t i = 0; fine && i < baselines->pending.count; i++) {
		const struct json *json = baselines->pending.items[i].tree.values.items;
		struct entry entry = { json_get_text(json, "name"), json };

		fine = array_append(&merge->list, entry, false, stored + i);
	}
	array_sort(&merge->list, by_key_then_age);
	return fine ? 0 : error_no_memory(error);
}

/* A new entry was written on its own, so its lines still need the indentation of the list. */
static void write_item(FILE *stream, const struct item *item)
{
	const char *text = item->entry.json->text, *end = text + item->entry.json->size, *line_end;

	for (; !item->stored && (line_end = memchr(text, '\n', end - text)); text = line_end + 1)
		fprintf(stream, "%.*s" ENTRY_BREAK, (int)(line_end - text), text);
	fwrite(text, 1, end - text, stream);
}

/* Return: the index of the next item to keep, from @first on. */
static size_t survivor(const struct merge *merge, size_t first)
{
	const struct item *items = merge->list.items;
	size_t last = first;

	while (last + 1 < merge->list.count && by_key(&items[first], &items[last + 1]) == 0)
		last++;
	return items[last].stored ? first : last;
}

static bool write_file(FILE *stream, const struct outline *outline, const struct merge *merge)
{
	const char *text = outline->document.text, *separator = "";

	if (text) {
		text += strspn(text, " ");
		fwrite(text, 1, outline->list->text + 1 - text, stream);
	} else {
		fprintf(stream, "{\n  \"format\": %d,\n  \"entries\": [", DOCUMENT_FORMAT);
	}
	for (size_t i = 0; i < merge->list.count; i++, separator = ",") {
		const struct item *item = &merge->list.items[i = survivor(merge, i)];

		fprintf(stream, "%s" ENTRY_BREAK, separator);
		write_item(stream, item);
	}
	fprintf(stream, "\n  %s", text ? outline->list->text + outline->list->size - 1 : "]\n}\n");
	return !ferror(stream);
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

	if (!baselines->pending.count)
		return 0;
	lock = lock_folder(baselines->path);
	if (lock < 0)
		return file_write_error(error, -lock, baselines->path);
	ret = baselines_refresh(baselines, true, error) ?: gather(baselines, &merge, error);
	ret = ret ?: replace_file(baselines, &merge, error);
	/* Closing is not enough: a child that another thread forked meanwhile shares the lock. */
	flock(lock, LOCK_UN);
	close(lock);
	free(merge.list.items);
	outline_release(&baselines->outline);
	if (ret == 0)
		baselines_forget(baselines);
	return ret;
}
