/* Profiles of a part of another: of one span, or of one function and all that it called. */
#include <errno.h>
#include <string.h>

#include "base/error.h"
#include "base/objects.h"
#include "tools/profile/match.h"
#include "tools/profile/profile.h"

struct copied_node {
	uint32_t node; /* in the new tree; for one that was left out, that of its span */
	bool kept;
};

struct narrowing {
	const struct call_tree *source;
	struct steady_profile *result;
	const char *span;	    /* to keep, or else: */
	const bool *functions;	    /* for each name of @source, whether to keep it */
	struct copied_node *copies; /* for each node of @source */
	uint32_t *names, *places;   /* the new index of each; 0 until needed */
	bool found;
};

static uint32_t copy_name(struct narrowing *narrowing, uint32_t index)
{
	const struct tree_name *name = narrowing->source->names.items[index];

	return narrowing->names[index] =
		       narrowing->names[index]
			       ?: call_tree_name(narrowing->result->tree, name->text, name->object);
}

static uint32_t copy_place(struct narrowing *narrowing, uint32_t index)
{
	const struct call_tree *source = narrowing->source;

	return narrowing->places[index] =
		       narrowing->places[index]
			       ?: call_tree_place(narrowing->result->tree,
						  call_tree_file(source, index),
						  source->places.items[index].line);
}

static bool is_wanted(const struct narrowing *narrowing, const struct tree_node *node)
{
	if (node->kind == TREE_SPAN)
		return narrowing->span && strcmp(narrowing->source->names.items[node->name]->text,
						 narrowing->span) == 0;
	return narrowing->functions && narrowing->functions[node->name];
}

/* A frame whose callers are unknown may have had the function among them. */
static bool has_unknown_callers(const struct call_tree *tree, const struct tree_node *node)
{
	return strcmp(tree->names.items[node->name]->object, OBJECT_UNKNOWN) == 0;
}

static bool may_be_hidden(const struct call_tree *tree, const struct tree_node *node)
{
	return tree->lost_detail &&
	       (node->kind == TREE_INLINED ||
		strcmp(tree->names.items[node->name]->object, OBJECT_GENERATED) == 0);
}

static bool copy_node(uint32_t index, void *context)
{
	struct narrowing *narrowing = context;
	struct call_tree *tree = narrowing->result->tree;
	const struct tree_node *node = &narrowing->source->nodes.items[index];
	const uint64_t *counts = call_tree_counts(narrowing->source, index);
	struct copied_node *copy = &narrowing->copies[index];
	uint32_t place;

	*copy = narrowing->copies[node->parent];
	place = copy->kept ? copy_place(narrowing, node->place) : 0;
	if (!copy->kept && is_wanted(narrowing, node)) {
		copy->kept = true;
		narrowing->result->incomplete |= may_be_hidden(narrowing->source, node);
	}
	if (!copy->kept && !narrowing->span && has_unknown_callers(narrowing->source, node))
		narrowing->result->incomplete = true;
	/* A function's profile keeps every span, so that it can be narrowed further. */
	if (!copy->kept && (narrowing->span || node->kind != TREE_SPAN))
		return !narrowing->span || node->kind == TREE_SPAN;
	narrowing->found |= copy->kept;
	copy->node = call_tree_child(tree, copy->node, node->kind, copy_name(narrowing, node->name),
				     place);
	tree->nodes.items[copy->node].calls += node->calls;
	counts_add(call_tree_counts(tree, copy->node), counts, tree->event_count);
	counts_add(narrowing->result->totals, counts, tree->event_count);
	return true;
}

static struct steady_profile *narrow(struct steady_profile *profile, struct narrowing *narrowing,
				     struct steady_error *error)
{
	const struct call_tree *source = narrowing->source;
	struct steady_profile *result =
		steady_profile_new_events((const char *const *)profile->events.items,
					  profile->events.count, profile->has_stacks);
	bool fine;

	narrowing->result = result;
	narrowing->copies = calloc(source->nodes.count, sizeof(*narrowing->copies));
	narrowing->names = calloc(source->names.count, sizeof(*narrowing->names));
	narrowing->places = calloc(source->places.count, sizeof(*narrowing->places));
	fine = result && narrowing->copies && narrowing->names && narrowing->places &&
	       recording_copy_objects(&result->recording, &profile->recording) == 0;
	if (fine) {
		result->incomplete = profile->incomplete;
		result->tree->lost_detail = source->lost_detail;
		call_tree_walk(source, copy_node, NULL, narrowing);
	}
	free(narrowing->copies);
	free(narrowing->names);
	free(narrowing->places);
	if (fine && !result->tree->failed)
		return result;
	steady_profile_free(result);
	error_no_memory(error);
	return NULL;
}

static const struct call_tree *tree_to_narrow(struct steady_profile *profile, const char *name,
					      bool is_span, struct steady_error *error)
{
	const struct call_tree *tree = NULL;

	if (profile && name)
		tree = is_span ? profile_tree_of_spans(profile) : profile_tree(profile, false);
	if (!tree)
		steady_explain(profile && name ? -ENOMEM : -EINVAL, error);
	return tree;
}

struct steady_profile *steady_profile_in_span(struct steady_profile *profile, const char *span,
					      struct steady_error *error)
{
	struct narrowing narrowing = { .source = tree_to_narrow(profile, span, true, error),
				       .span = span };
	struct steady_profile *result =
		narrowing.source ? narrow(profile, &narrowing, error) : NULL;

	if (!result || narrowing.found)
		return result;
	steady_profile_free(result);
	error_set(error, ENOENT, "no-span", "the profile has no span called '%s'", span);
	return NULL;
}

struct steady_profile *steady_profile_only(struct steady_profile *profile, const char *function,
					   struct steady_error *error)
{
	struct narrowing narrowing = { .source = tree_to_narrow(profile, function, false, error) };
	struct steady_profile *result;
	bool *chosen;

	if (!narrowing.source)
		return NULL;
	if (!profile->has_stacks) {
		error_set(error, ENODATA, "no-stacks",
			  "the profile has no call stacks, so the work of '%s' is unknown",
			  function);
		error_set_remedy(error, "measure with the stacks option, or with --by stack");
		return NULL;
	}
	narrowing.functions = chosen = match_function(narrowing.source, function, error);
	result = chosen ? narrow(profile, &narrowing, error) : NULL;
	free(chosen);
	return result;
}

int steady_profile_check_complete(const struct steady_profile *profile, struct steady_error *why)
{
	if (!profile || !profile->incomplete)
		return 0;
	return error_set_words(
		why, ENODATA, "unknown-callers",
		"the stacks of some work are not fully known, and the function may be on them",
		"look under " STEADY_UNKNOWN_CALLER " and [unattributed] with --by stack, "
		"or mark the work as a span");
}
