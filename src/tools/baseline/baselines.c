/* Opening a baseline file and finding its entries. */
#include "tools/baseline/baselines.h"

#include <errno.h>
#include <string.h>

#include "base/error.h"
#include "base/file.h"
#include "base/utf8.h"
#include "tools/baseline/cost.h"

int baselines_refresh(struct steady_baselines *baselines, bool always, struct steady_error *error)
{
	const struct document *known = &baselines->outline.document;
	struct stat now;

	/* A pipe, as from `git show`, cannot be read twice. */
	if (!always && known->text &&
	    (!S_ISREG(known->identity.st_mode) ||
	     (stat(baselines->path, &now) == 0 && file_unchanged(&known->identity, &now))))
		return 0;
	outline_release(&baselines->outline);
	return outline_read(&baselines->outline, baselines->path, error);
}

struct steady_baselines *steady_baselines_open(const char *path, struct steady_error *error)
{
	struct steady_baselines *baselines;

	if (!path || !*path) {
		error_set(error, EINVAL, "cannot-read", "the baseline file has no name");
		return NULL;
	}
	baselines = calloc(1, sizeof(*baselines));
	if (!baselines || !(baselines->path = strdup(path)))
		error_no_memory(error);
	else if (baselines_refresh(baselines, true, error) == 0)
		return baselines;
	steady_baselines_close(baselines);
	return NULL;
}

void baselines_forget(struct steady_baselines *baselines)
{
	for (size_t i = 0; i < baselines->pending.count; i++) {
		json_release(&baselines->pending.items[i].tree);
		free(baselines->pending.items[i].text);
	}
	free(baselines->pending.items);
	memset(&baselines->pending, 0, sizeof(baselines->pending));
}

void steady_baselines_close(struct steady_baselines *baselines)
{
	if (!baselines)
		return;
	outline_release(&baselines->outline);
	baselines_forget(baselines);
	free(baselines->path);
	free(baselines);
}

int baselines_check_name(const char *name, struct steady_error *error)
{
	if (!name || !*name || !utf8_is_valid(name))
		return error_set(error, EINVAL, "bad-name",
				 "a baseline's name must be UTF-8 text that is not empty");
	return 0;
}

const char *baselines_key(const struct json *entry, enum steady_condition part)
{
	return json_get_text(entry, condition_names[part].key) ?: "";
}

static bool has_key(const struct json *entry, struct steady_cost *like)
{
	for (int i = 0; i < KEY_COUNT; i++) {
		if (strcmp(baselines_key(entry, i), steady_cost_get(like, i) ?: "") != 0)
			return false;
	}
	return true;
}

/* Return: a stored name that differs from @name only in case or outer spaces, or NULL. */
static const char *similar_name(const struct outline *outline, const char *name)
{
	size_t length;

	name += strspn(name, " \t");
	for (length = strlen(name); length && strchr(" \t\r\n", name[length - 1]);)
		length--;
	for (size_t i = 0; i < outline->entries.count; i++) {
		const char *stored = outline->entries.items[i].name;

		if (strlen(stored) == length && strncasecmp(stored, name, length) == 0)
			return stored;
	}
	return NULL;
}

/* @other_keys lists the keys under which @name is stored. */
static void explain_absence(const struct steady_baselines *baselines, const char *name,
			    struct steady_cost *like, const char *other_keys,
			    struct steady_error *error)
{
	const char *path = baselines->path, *profile = steady_cost_get(like, STEADY_CPU_PROFILE);
	const char *similar = similar_name(&baselines->outline, name);

	if (!baselines->outline.document.text)
		error_set(error, ENOENT, "no-baseline", "the baseline file %s does not exist",
			  path);
	else if (*other_keys)
		error_set(error, ENOENT, "other-key",
			  "%s has no entry \"%s\" for this architecture, source and CPU profile "
			  "(%s, %s, %s), only for %s",
			  path, name, steady_cost_get(like, STEADY_ARCHITECTURE) ?: "",
			  steady_cost_get(like, STEADY_COUNTED_BY) ?: "", profile ?: "",
			  other_keys);
	else if (similar)
		error_set(error, ENOENT, "no-baseline", "%s has no entry \"%s\", but has \"%s\"",
			  path, name, similar);
	else
		error_set(error, ENOENT, "no-baseline", "%s has no entry \"%s\"", path, name);
	if (*other_keys && cost_is_host_profile(profile))
		error_set_remedy(error,
				 "glibc chose its routines for this CPU; run the test through "
				 "CTest's steadycount_add_test() or the pytest plugin, which "
				 "fix that choice");
}

static void list_key(char *list, size_t size, const struct json *entry)
{
	size_t used = strlen(list);

	snprintf(list + used, size - used, "%s(%s, %s, %s)", used ? " and " : "",
		 baselines_key(entry, STEADY_ARCHITECTURE), baselines_key(entry, STEADY_COUNTED_BY),
		 baselines_key(entry, STEADY_CPU_PROFILE));
}

static const struct json *find_entry(struct steady_baselines *baselines, const char *name,
				     struct steady_cost *like, struct steady_error *error)
{
	const struct outline *outline = &baselines->outline;
	char other_keys[256] = "";
	const struct json *found = NULL;

	for (size_t i = outline_find(outline, name);
	     i < outline->entries.count && strcmp(outline->entries.items[i].name, name) == 0; i++) {
		const struct json *entry = outline->entries.items[i].json;

		if (!has_key(entry, like)) {
			list_key(other_keys, sizeof(other_keys), entry);
		} else if (!found) {
			found = entry;
		} else {
			document_malformed(error, baselines->path,
					   "it has the entry \"%.100s\" twice for one key", name);
			error_set_remedy(error, "delete one of them, or record it again");
			return NULL;
		}
	}
	if (!found)
		explain_absence(baselines, name, like, other_keys, error);
	return found;
}

struct steady_cost *steady_baselines_find(struct steady_baselines *baselines, const char *name,
					  struct steady_cost *like, struct steady_error *error)
{
	const struct json *entry = NULL;

	if (baselines_check_name(name, error) == 0 &&
	    baselines_refresh(baselines, false, error) == 0)
		entry = find_entry(baselines, name, like, error);
	return entry ? cost_from_entry(entry, baselines->path, error) : NULL;
}
