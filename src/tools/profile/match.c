#include "tools/profile/match.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/error.h"
#include "base/spelling.h"
#include "tools/profile/functions.h"
#include "tools/profile/short_name.h"

#define SHOWN_NAMES 4

enum name_fit {
	FIT_NONE,
	FIT_WITHOUT_SCOPE,
	FIT_WHOLE,
};

struct name_candidate {
	const struct tree_name *name;
	char *bare; /* without parameters and template arguments */
	enum name_fit fit;
	size_t distance;
};

struct matching {
	ARRAY(struct name_candidate) candidates;
	char *typed, *bare;
	enum name_fit best;
	bool is_resolved; /* the code for this name is chosen at run time */
};

static bool list_candidates(struct matching *matching, const struct call_tree *tree, bool *seen)
{
	for (size_t i = 0; i < tree->nodes.count; i++) {
		const struct tree_node *node = &tree->nodes.items[i];
		const struct tree_name *name = tree->names.items[node->name];
		char *bare;

		if (node->kind == TREE_SPAN || seen[node->name])
			continue;
		seen[node->name] = true;
		bare = short_name(name->text, 0);
		if (!bare || !array_append(&matching->candidates, .name = name, .bare = bare)) {
			free(bare);
			return false;
		}
	}
	return true;
}

static enum name_fit fit_of(const char *name, const char *typed)
{
	size_t length = strlen(name), wanted = strlen(typed);

	if (!wanted || wanted > length || strcmp(name + length - wanted, typed) != 0)
		return FIT_NONE;
	if (wanted == length)
		return FIT_WHOLE;
	return strchr(":./ ", name[length - wanted - 1]) ? FIT_WITHOUT_SCOPE : FIT_NONE;
}

static bool has_resolver(const struct matching *matching)
{
	size_t length = strlen(matching->bare);

	for (size_t i = 0; i < matching->candidates.count; i++) {
		const char *bare = matching->candidates.items[i].bare;

		if (strncmp(bare, matching->bare, length) == 0 &&
		    strcmp(bare + length, RESOLVER_SUFFIX) == 0)
			return true;
	}
	return false;
}

/* The dynamic linker has a private strlen(), which must not pass for the C library's. */
static bool is_linkers_copy(const struct matching *matching, const struct name_candidate *candidate)
{
	return matching->is_resolved && strncmp(basename(candidate->name->object), "ld-", 3) == 0;
}

/* Compare names in the parts that are @kept. Return: false for lack of memory. */
static bool find_fits(struct matching *matching, unsigned kept)
{
	char *typed = short_name(matching->typed, kept);
	bool fine = typed;

	for (size_t i = 0; fine && i < matching->candidates.count; i++) {
		struct name_candidate *candidate = &matching->candidates.items[i];
		char *name = short_name(candidate->name->text, kept);

		fine = name;
		if (name)
			short_name_drop_variant(name);
		if (is_linkers_copy(matching, candidate))
			candidate->fit = FIT_NONE;
		else if (strcmp(candidate->name->text, matching->typed) == 0)
			candidate->fit = FIT_WHOLE;
		else if (name)
			candidate->fit = fit_of(name, typed);
		matching->best = MAX(matching->best, candidate->fit);
		free(name);
	}
	free(typed);
	return fine;
}

/* The parts that were typed must agree. But "parse()" is also how people write any parse. */
static bool find_best_fits(struct matching *matching)
{
	unsigned kept = 0;

	matching->is_resolved = has_resolver(matching);
	for (unsigned part = NAME_PARAMETERS; part <= NAME_TEMPLATES; part <<= 1) {
		char *with = short_name(matching->typed, part);

		if (!with)
			return false;
		kept |= strcmp(with, matching->bare) != 0 ? part : 0;
		free(with);
	}
	if (!find_fits(matching, kept))
		return false;
	if (matching->best == FIT_NONE && strstr(matching->typed, "()"))
		return find_fits(matching, kept & ~NAME_PARAMETERS);
	return true;
}

static const char *without_scope(const char *name)
{
	const char *last = name + strlen(name);

	while (last > name && !strchr(":./", last[-1]))
		last--;
	return last;
}

static int nearest_first(const void *left, const void *right)
{
	const struct name_candidate *a = left, *b = right;

	return COMPARE(a->distance, b->distance)
		       ?: COMPARE(strlen(a->name->text), strlen(b->name->text))
				  ?: strcmp(a->name->text, b->name->text);
}

/* Write the first few candidates that are within @limit, and not the same name twice. */
static void list_nearest(struct matching *matching, size_t limit, char *text, size_t size)
{
	const struct name_candidate *candidates = matching->candidates.items;
	size_t shown = 0, length = 0;

	array_sort(&matching->candidates, nearest_first);
	text[0] = '\0';
	for (size_t i = 0; i < matching->candidates.count && candidates[i].distance <= limit; i++) {
		if (i && strcmp(candidates[i].name->text, candidates[i - 1].name->text) == 0)
			continue;
		if (shown == SHOWN_NAMES || length >= size)
			break;
		length += snprintf(text + length, size - length, "%s%.80s", shown++ ? ", " : "",
				   candidates[i].name->text);
	}
}

static void report_never_entered(struct matching *matching, struct steady_error *error)
{
	const char *wanted = without_scope(matching->bare);
	size_t limit = MAX(2, strlen(wanted) / 3);
	char names[sizeof(error->message)];

	for (size_t i = 0; i < matching->candidates.count; i++) {
		struct name_candidate *candidate = &matching->candidates.items[i];
		const char *name = without_scope(candidate->bare);
		bool overlaps = (*wanted && strcasestr(candidate->bare, wanted)) ||
				(strlen(name) > 3 && strcasestr(wanted, name));

		candidate->distance = MIN(edit_distance(wanted, name), overlaps ? limit : SIZE_MAX);
	}
	list_nearest(matching, limit, names, sizeof(names));
	error_set(error, ENOENT, "never-entered", "no function called '%.100s' was entered%s%s",
		  matching->typed, *names ? "; near names: " : "", names);
	error_set_remedy(
		error, "stat --by stack --json lists all that ran. %s",
		matching->is_resolved
			? "The code for this function is chosen at run time and may have another "
			  "name"
			: "An inlined function has a name only if it was compiled with -g");
}

static bool is_ambiguous(const struct matching *matching)
{
	const char *first = NULL;

	for (size_t i = 0; matching->best != FIT_WHOLE && i < matching->candidates.count; i++) {
		const struct name_candidate *candidate = &matching->candidates.items[i];

		if (candidate->fit == FIT_NONE)
			continue;
		if (first && strcmp(first, candidate->bare) != 0)
			return true;
		first = candidate->bare;
	}
	return false;
}

static void report_ambiguous(struct matching *matching, struct steady_error *error)
{
	char names[sizeof(error->message)];

	for (size_t i = 0; i < matching->candidates.count; i++)
		matching->candidates.items[i].distance = !matching->candidates.items[i].fit;
	list_nearest(matching, 0, names, sizeof(names));
	error_set(error, EINVAL, "ambiguous-function",
		  "'%.100s' fits several functions, such as %s", matching->typed, names);
	error_set_remedy(error, "add the namespace, class or module of the one that you mean");
}

static bool choose(struct matching *matching, bool *chosen, struct steady_error *error)
{
	if (matching->best == FIT_NONE) {
		report_never_entered(matching, error);
		return false;
	}
	if (is_ambiguous(matching)) {
		report_ambiguous(matching, error);
		return false;
	}
	for (size_t i = 0; i < matching->candidates.count; i++) {
		const struct name_candidate *candidate = &matching->candidates.items[i];

		chosen[candidate->name->index] = candidate->fit == matching->best;
	}
	return true;
}

/* A symbol as nm prints it is accepted too. */
static char *tidy(const char *typed)
{
	typed += strspn(typed, " \t");
	typed += strncmp(typed, "::", 2) == 0 ? 2 : 0;
	return strchr(typed, ' ') ? strdup(typed) : function_demangle(typed);
}

bool *match_function(const struct call_tree *tree, const char *typed, struct steady_error *error)
{
	struct matching matching = { .typed = tidy(typed) };
	bool *chosen = calloc(tree->names.count, sizeof(*chosen));
	bool fine = chosen && matching.typed && (matching.bare = short_name(matching.typed, 0)) &&
		    list_candidates(&matching, tree, chosen) && find_best_fits(&matching);

	if (!fine)
		error_no_memory(error);
	if (!fine || !choose(&matching, chosen, error)) {
		free(chosen);
		chosen = NULL;
	}
	for (size_t i = 0; i < matching.candidates.count; i++)
		free(matching.candidates.items[i].bare);
	free(matching.candidates.items);
	free(matching.typed);
	free(matching.bare);
	return chosen;
}
