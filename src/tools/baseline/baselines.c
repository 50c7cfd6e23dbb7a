/* Opening a baseline file and finding its entries. */
#include "tools/baseline/baselines.h"

#include <errno.h>
#include <string.h>

#include "base/error.h"
#include "base/file.h"
#include "base/utf8.h"
#include "tools/baseline/entry.h"

/* How well an entry fits a cost, best first. */
enum entry_fit {
	FIT_EXACT,
	FIT_BEFORE_TIMING, /* one of the two dates from before the timing was part of a key */
	FIT_OTHER_SUITE,   /* as when the program was renamed */
	FIT_NONE,
};

json_t *baselines_entries(const struct document *document, struct steady_error *error)
{
	json_t *entries = json_object_get(document->root, "entries");
	bool named = json_is_array(entries);

	for (size_t i = 0; named && i < json_array_size(entries); i++)
		named = json_text_in(json_array_get(entries, i), "name");
	if (named)
		return entries;
	document_malformed(error, document->path,
			   "a baseline file has one list of \"entries\", each with a \"name\"");
	return NULL;
}

static int index_entries(struct steady_baselines *baselines, struct steady_error *error)
{
	json_t *entries = baselines_entries(&baselines->document, error);

	for (size_t i = 0; i < json_array_size(entries); i++) {
		json_t *entry = json_array_get(entries, i);
		const char *name = json_text_in(entry, "name");
		json_t *list = json_object_get(baselines->by_name, name)
				       ?: json_add_list(baselines->by_name, name);

		if (json_array_append(list, entry) < 0)
			return error_no_memory(error);
	}
	return entries ? 0 : -EINVAL;
}

int baselines_refresh(struct steady_baselines *baselines, bool always, struct steady_error *error)
{
	struct document *document = &baselines->document;
	struct stat now;
	int ret;

	/* A pipe, as from `git show`, cannot be read twice. */
	if (!always && document->root &&
	    (!S_ISREG(document->identity.st_mode) ||
	     (stat(baselines->path, &now) == 0 && file_unchanged(&document->identity, &now))))
		return 0;
	document_release(document);
	json_object_clear(baselines->by_name);
	ret = document_read(document, error);
	if (ret < 0)
		return ret == -ENOENT ? 0 : ret;
	/* A merge that kept both sides of a line would otherwise lose one of them in silence. */
	ret = document_parse(document, JSON_REJECT_DUPLICATES, error)
		      ?: index_entries(baselines, error);
	if (ret < 0)
		document_release(document);
	return ret;
}

struct steady_baselines *steady_baselines_open(const char *path, struct steady_error *error)
{
	struct steady_baselines *baselines;

	if (!path || !*path) {
		error_set(error, EINVAL, "cannot-read", "the baseline file has no name");
		return NULL;
	}
	baselines = calloc(1, sizeof(*baselines));
	if (!baselines || !(baselines->document.path = baselines->path = strdup(path)) ||
	    !(baselines->by_name = json_object()) || !(baselines->recorded = json_object()) ||
	    !(baselines->put = json_array()) || !(baselines->dropped = json_array()))
		error_no_memory(error);
	else if (baselines_refresh(baselines, true, error) == 0)
		return baselines;
	steady_baselines_close(baselines);
	return NULL;
}

void baselines_forget(struct steady_baselines *baselines)
{
	json_array_clear(baselines->put);
	json_array_clear(baselines->dropped);
}

void steady_baselines_close(struct steady_baselines *baselines)
{
	if (!baselines)
		return;
	document_release(&baselines->document);
	json_decref(baselines->by_name);
	json_decref(baselines->put);
	json_decref(baselines->dropped);
	json_decref(baselines->recorded);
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

const char *entry_condition(const json_t *entry, enum steady_condition condition)
{
	return json_text_in(entry, condition_names[condition].key) ?: "";
}

static bool has_same(const json_t *entry, struct steady_cost *like, enum steady_condition condition)
{
	return strcmp(entry_condition(entry, condition), steady_cost_get(like, condition) ?: "") ==
	       0;
}

static enum entry_fit fit_of(const json_t *entry, struct steady_cost *like)
{
	const char *timing = entry_condition(entry, STEADY_TIMING);
	bool timed_alike = has_same(entry, like, STEADY_TIMING);

	for (int i = 0; i < MACHINE_KEY_COUNT; i++) {
		if (!has_same(entry, like, i))
			return FIT_NONE;
	}
	if (has_same(entry, like, STEADY_SUITE) && timed_alike)
		return FIT_EXACT;
	if (has_same(entry, like, STEADY_SUITE))
		return *timing && (cost_ran_stable(like) ||
				   strcmp(timing, STEADY_TIMING_FIXED) != 0)
			       ? FIT_NONE
			       : FIT_BEFORE_TIMING;
	return timed_alike && *entry_condition(entry, STEADY_SUITE) &&
			       steady_cost_get(like, STEADY_SUITE)
		       ? FIT_OTHER_SUITE
		       : FIT_NONE;
}

bool entry_is_like(const json_t *entry, struct steady_cost *like)
{
	return fit_of(entry, like) == FIT_EXACT;
}

/* Return: the first entry that has the key and the suite of @like, or NULL. */
static json_t *first_of_suite(const struct steady_baselines *baselines, struct steady_cost *like)
{
	const json_t *entries = json_object_get(baselines->document.root, "entries");

	for (size_t i = 0; i < json_array_size(entries); i++) {
		if (entry_is_like(json_array_get(entries, i), like))
			return json_array_get(entries, i);
	}
	return NULL;
}

/* Return: a stored name that differs from @name only in case or outer spaces, or NULL. */
static const char *similar_name(const struct steady_baselines *baselines, const char *name)
{
	const char *stored;
	json_t *list;
	size_t length;

	name += strspn(name, " \t");
	for (length = strlen(name); length && strchr(" \t\r\n", name[length - 1]);)
		length--;
	json_object_foreach(baselines->by_name, stored, list)
	{
		if (strlen(stored) == length && strncasecmp(stored, name, length) == 0)
			return stored;
	}
	return NULL;
}

static void add_key(char *list, size_t size, const char *const parts[CONDITION_COUNT])
{
	const char *suite = parts[STEADY_SUITE] ?: "";
	bool real = strcmp(parts[STEADY_TIMING] ?: "", STEADY_TIMING_REAL) == 0;
	size_t used = strlen(list);

	snprintf(list + used, size - used, "%s(%s, %s, %s%s%s%s)", used ? " and " : "",
		 parts[STEADY_ARCHITECTURE] ?: "", parts[STEADY_COUNTED_BY] ?: "",
		 parts[STEADY_CPU_PROFILE] ?: "", real ? ", real timing" : "",
		 *suite ? ", suite " : "", suite);
}

/* Whether one of @entries was made by an assertion that no stable run surrounded, as one now does.
 */
static bool predates_stable_run(const json_t *entries, struct steady_cost *like)
{
	for (size_t i = 0; cost_ran_stable(like) && i < json_array_size(entries); i++) {
		const json_t *entry = json_array_get(entries, i);

		if (has_same(entry, like, STEADY_ARCHITECTURE) &&
		    has_same(entry, like, STEADY_COUNTED_BY) &&
		    !*entry_condition(entry, STEADY_TIMING) &&
		    !*entry_condition(entry, STEADY_ARGUMENTS))
			return true;
	}
	return false;
}

/* Say how the one who reads this can fix glibc's choice of routines. */
static void offer_fixed_routines(struct steady_cost *like, struct steady_error *error)
{
	if (!cost_is_host_profile(steady_cost_get(like, STEADY_CPU_PROFILE)) ||
	    steady_cost_get(like, STEADY_ARGUMENTS))
		return;
	error_set_remedy(error, "this run's conditions are not fixed; %s, which fixes them",
			 steady_cost_get(like, STEADY_RUNTIME)
				 ? "run the pytest command itself, without --pdb or "
				   "--steadycount-no-reexec"
				 : "run the test through CTest's steadycount_add_test()");
}

static void explain_other_keys(const struct steady_baselines *baselines, const char *name,
			       struct steady_cost *like, struct steady_error *error)
{
	const json_t *entries = json_object_get(baselines->by_name, name);
	const char *parts[CONDITION_COUNT];
	char own[160] = "", others[256] = "";

	for (size_t i = 0; i < json_array_size(entries); i++) {
		for (int part = 0; part < CONDITION_COUNT; part++)
			parts[part] = entry_condition(json_array_get(entries, i), part);
		add_key(others, sizeof(others), parts);
	}
	add_key(own, sizeof(own), (const char *const *)like->conditions);
	error_set(error, ENOENT, "other-key",
		  "%s has no entry \"%s\" for this run's key %s, only for %s", baselines->path,
		  name, own, others);
	offer_fixed_routines(like, error);
}

static void explain_absence(const struct steady_baselines *baselines, const char *name,
			    struct steady_cost *like, struct steady_error *error)
{
	const char *path = baselines->path, *similar = similar_name(baselines, name);

	if (!baselines->document.root)
		error_set(error, ENOENT, "no-baseline", "the baseline file %s does not exist",
			  path);
	else if (like && predates_stable_run(json_object_get(baselines->by_name, name), like))
		error_set(error, ENOENT, "record-again",
			  "\"%s\" was not recorded under stable conditions: record it again", name);
	else if (like && json_object_get(baselines->by_name, name))
		explain_other_keys(baselines, name, like, error);
	else if (similar)
		error_set(error, ENOENT, "no-baseline", "%s has no entry \"%s\", but has \"%s\"",
			  path, name, similar);
	else
		error_set(error, ENOENT, "no-baseline", "%s has no entry \"%s\"", path, name);
}

/* Return: how many entries of @name fit best. The first is stored in @found. */
static size_t best_fits(const struct steady_baselines *baselines, const char *name,
			struct steady_cost *like, json_t **found, enum entry_fit *best)
{
	const json_t *entries = json_object_get(baselines->by_name, name);
	size_t count = 0;

	*best = FIT_NONE;
	for (size_t i = 0; i < json_array_size(entries); i++) {
		enum entry_fit fit = fit_of(json_array_get(entries, i), like);

		if (fit < *best) {
			*best = fit;
			*found = json_array_get(entries, i);
			count = 0;
		}
		count += fit == *best;
	}
	return count;
}

json_t *baselines_find_entry(struct steady_baselines *baselines, const char *name,
			     struct steady_cost *like, struct steady_error *error)
{
	json_t *found = NULL;
	enum entry_fit fit;
	size_t count;

	if (baselines_check_name(name, error) < 0 || baselines_refresh(baselines, false, error) < 0)
		return NULL;
	count = best_fits(baselines, name, like, &found, &fit);
	/* A suite that has entries of its own was not renamed, and only shares a name with another.
	 */
	if (fit == FIT_NONE ||
	    (fit == FIT_OTHER_SUITE && (count > 1 || first_of_suite(baselines, like)))) {
		explain_absence(baselines, name, like, error);
		return NULL;
	}
	if (count == 1)
		return found;
	document_malformed(error, baselines->path, "it has the entry \"%.100s\" twice for one key",
			   name);
	error_set_remedy(error, "delete one of them, or record it again");
	return NULL;
}

struct steady_cost *steady_baselines_find(struct steady_baselines *baselines, const char *name,
					  struct steady_cost *like, struct steady_error *error)
{
	const json_t *entry = baselines_find_entry(baselines, name, like, error);

	return entry ? cost_from_entry(entry, baselines->path, error) : NULL;
}

char *steady_baselines_recall(struct steady_baselines *baselines, const char *name,
			      struct steady_cost *like, enum steady_condition condition)
{
	const json_t *entries = json_object_get(baselines->document.root, "entries");
	const json_t *entry = name ? baselines_find_entry(baselines, name, like, NULL)
				   : first_of_suite(baselines, like);
	const char *value;

	for (size_t i = 0; !name && !entry && i < json_array_size(entries); i++) {
		if (fit_of(json_array_get(entries, i), like) == FIT_OTHER_SUITE)
			entry = json_array_get(entries, i);
	}
	value = json_text_in(entry, steady_condition_key(condition));
	return value ? strdup(value) : NULL;
}
