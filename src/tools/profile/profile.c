#include "tools/profile/profile.h"

#include <errno.h>
#include <string.h>

#include "base/error.h"
#include "tools/profile/naming.h"

static const char *const instructions = "instructions";

static struct steady_profile *profile_new(const char *const *events, size_t count)
{
	struct steady_profile *profile = calloc(1, sizeof(*profile));
	bool fine = profile && (profile->totals = calloc(count, sizeof(*profile->totals)));

	for (size_t i = 0; fine && i < count; i++) {
		char *copy = strdup(events[i]);

		fine = copy && array_append(&profile->events, copy);
		if (!fine)
			free(copy);
	}
	if (fine)
		return profile;
	steady_profile_free(profile);
	return NULL;
}

struct steady_profile *steady_profile_new(void)
{
	struct steady_profile *profile = profile_new(&instructions, 1);

	if (profile)
		profile->recorded = true;
	return profile;
}

struct steady_profile *steady_profile_new_events(const char *const *events, size_t count,
						 bool stacks)
{
	struct steady_profile *profile = count ? profile_new(events, count) : NULL;

	if (profile && (profile->tree = call_tree_new(count))) {
		profile->has_stacks = stacks;
		return profile;
	}
	steady_profile_free(profile);
	return NULL;
}

/* Drop all that was derived from the costs. */
static void forget_views(struct steady_profile *profile)
{
	call_graph_free(profile->graph);
	profile->graph = NULL;
	profile->tables[STEADY_BY_FUNCTION].ready = profile->tables[STEADY_BY_LINE].ready = false;
	if (profile->recorded) {
		call_tree_free(profile->tree);
		call_tree_free(profile->tree_with_lines);
		call_tree_free(profile->tree_of_spans);
		profile->tree = profile->tree_with_lines = profile->tree_of_spans = NULL;
	}
}

void steady_profile_free(struct steady_profile *profile)
{
	if (!profile)
		return;
	forget_views(profile);
	call_tree_free(profile->tree);
	recording_release(&profile->recording);
	for (size_t i = 0; i < profile->events.count; i++)
		free(profile->events.items[i]);
	free(profile->events.items);
	free(profile->totals);
	free(profile->tables[STEADY_BY_FUNCTION].rows.items);
	free(profile->tables[STEADY_BY_LINE].rows.items);
	free(profile);
}

int steady_profile_add(struct steady_profile *profile, const char *object, uint64_t offset,
		       uint64_t count)
{
	int ret;

	if (!profile || !object || !profile->recorded || profile->has_stacks)
		return -EINVAL;
	forget_views(profile);
	ret = recording_add_site(&profile->recording, object, offset, count);
	if (ret == 0)
		profile->totals[0] += count;
	return ret;
}

int steady_profile_add_stack(struct steady_profile *profile, const char *span,
			     const struct steady_frame_name *frames, size_t depth, uint64_t calls,
			     const uint64_t *counts)
{
	uint32_t node = CALL_TREE_ROOT;
	struct call_tree *tree;

	if (!profile || profile->recorded || !depth || (depth > 1 && !profile->has_stacks))
		return -EINVAL;
	forget_views(profile);
	tree = profile->tree;
	if (span)
		node = call_tree_child(tree, node, TREE_SPAN, call_tree_name(tree, span, ""), 0);
	for (const struct steady_frame_name *frame = frames; frame < frames + depth; frame++) {
		uint32_t name = call_tree_name(tree, frame->name ?: "", frame->object ?: "");

		node = call_tree_child(tree, node, frame->inlined ? TREE_INLINED : TREE_CALLED,
				       name, 0);
	}
	if (tree->failed)
		return -ENOMEM;
	tree->nodes.items[node].calls += calls;
	counts_add(call_tree_counts(tree, node), counts, tree->event_count);
	counts_add(profile->totals, counts, tree->event_count);
	return 0;
}

/* Store the indices and names of the events that stacks hold. Return: how many there are. */
static size_t choose_events(struct steady_set *set, size_t *indices, const char **names)
{
	struct steady_reading first = { 0 }, reading;
	size_t count = 0;

	steady_read(set, instructions, &first);
	for (size_t i = 0; i < steady_size(set); i++) {
		if (steady_read_at(set, i, &reading) < 0 ||
		    (reading.source != STEADY_SOURCE_TRANSLATOR &&
		     reading.source != STEADY_SOURCE_MODEL) ||
		    reading.status == STEADY_MISSING)
			continue;
		if (reading.event == first.event) {
			memmove(indices + 1, indices, count * sizeof(*indices));
			memmove(names + 1, names, count * sizeof(*names));
			indices[0] = i;
			names[0] = instructions;
		} else {
			indices[count] = i;
			names[count] = reading.event;
		}
		count++;
	}
	return count;
}

static int copy_stacks(struct steady_set *set, struct steady_profile **profile)
{
	size_t *indices = calloc(steady_size(set) + 1, sizeof(*indices)), count = 0;
	const char **names = calloc(steady_size(set) + 1, sizeof(*names));
	int ret = -ENOMEM;

	if (indices && names && !(count = choose_events(set, indices, names)))
		ret = -ENODATA;
	*profile = count ? profile_new(names, count) : NULL;
	if (*profile) {
		(*profile)->recorded = (*profile)->has_stacks = true;
		ret = recording_copy_stacks(&(*profile)->recording, set, indices, count,
					    (*profile)->totals);
	}
	free(indices);
	free(names);
	return ret;
}

struct steady_profile *steady_profile_of(struct steady_set *set, struct steady_error *error)
{
	struct steady_profile *profile = NULL;
	int ret = set ? copy_stacks(set, &profile) : -EINVAL;

	if (ret == -ENODATA) {
		steady_profile_free(profile);
		profile = steady_profile_new();
		ret = profile ? recording_copy_sites(&profile->recording, set, profile->totals)
			      : -ENOMEM;
	}
	if (ret == 0)
		return profile;
	steady_profile_free(profile);
	if (ret == -ENODATA) {
		error_set(error, ENODATA, "no-profile", "the translator made no profile");
		error_set_remedy(
			error, "open the set with the stacks or profile option, and stop it first");
	} else {
		steady_explain(ret, error);
	}
	return NULL;
}

size_t steady_profile_event_count(const struct steady_profile *profile)
{
	return profile ? profile->events.count : 0;
}

const char *steady_profile_event(const struct steady_profile *profile, size_t index)
{
	return index < steady_profile_event_count(profile) ? profile->events.items[index] : NULL;
}

ssize_t steady_profile_find_event(const struct steady_profile *profile, const char *event)
{
	for (size_t i = 0; event && i < steady_profile_event_count(profile); i++) {
		if (strcasecmp(profile->events.items[i], event) == 0)
			return (ssize_t)i;
	}
	return -ENOENT;
}

const uint64_t *steady_profile_totals(const struct steady_profile *profile)
{
	return profile ? profile->totals : NULL;
}

uint64_t steady_profile_total(const struct steady_profile *profile)
{
	ssize_t index = steady_profile_find_event(profile, instructions);

	return index < 0 ? 0 : profile->totals[index];
}

bool steady_profile_has_stacks(const struct steady_profile *profile)
{
	return profile && profile->has_stacks;
}

struct call_tree *profile_tree(struct steady_profile *profile, bool with_lines)
{
	bool flat_lines = with_lines && profile->recorded && !profile->has_stacks;
	struct call_tree **tree = flat_lines ? &profile->tree_with_lines : &profile->tree;

	if (!*tree)
		*tree = name_recording(&profile->recording, profile->events.count,
				       profile->has_stacks ? NAMING_INLINED
				       : flat_lines	   ? NAMING_LINES
							   : NAMING_FUNCTIONS,
				       false);
	return *tree;
}

struct call_tree *profile_tree_of_spans(struct steady_profile *profile)
{
	if (profile->tree || !profile->has_stacks)
		return profile_tree(profile, false);
	return profile->tree_of_spans =
		       profile->tree_of_spans
			       ?: name_recording(&profile->recording, profile->events.count,
						 NAMING_INLINED, true);
}

struct call_graph *profile_graph(struct steady_profile *profile)
{
	if (!profile->graph && profile_tree(profile, false))
		profile->graph = call_graph_new(profile->tree);
	return profile->graph;
}

ssize_t steady_profile_function_count(struct steady_profile *profile)
{
	if (!profile)
		return -EINVAL;
	return profile_graph(profile) ? (ssize_t)profile->graph->function_count : -ENOMEM;
}

ssize_t steady_profile_frame_count(struct steady_profile *profile)
{
	if (!profile)
		return -EINVAL;
	return profile_graph(profile) ? (ssize_t)profile->graph->frame_count : -ENOMEM;
}

ssize_t steady_profile_edge_count(struct steady_profile *profile)
{
	if (!profile)
		return -EINVAL;
	if (!profile_graph(profile) ||
	    (!profile->graph->edges && !call_graph_add_edges(profile->graph)))
		return -ENOMEM;
	return (ssize_t)profile->graph->edge_count;
}

static bool is_within(size_t index, ssize_t count)
{
	return count > 0 && index < (size_t)count;
}

const struct steady_function *steady_profile_function(struct steady_profile *profile, size_t index)
{
	return is_within(index, steady_profile_function_count(profile))
		       ? &profile->graph->functions[index]
		       : NULL;
}

const struct steady_frame *steady_profile_frame(struct steady_profile *profile, size_t index)
{
	return is_within(index, steady_profile_frame_count(profile))
		       ? &profile->graph->frames[index]
		       : NULL;
}

const struct steady_edge *steady_profile_edge(struct steady_profile *profile, size_t index)
{
	return is_within(index, steady_profile_edge_count(profile)) ? &profile->graph->edges[index]
								    : NULL;
}
