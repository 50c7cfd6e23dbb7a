#include "tools/profile/call_tree.h"

#include <search.h>
#include <string.h>

static uint32_t fail(struct call_tree *tree)
{
	tree->failed = true;
	return 0;
}

static bool append_node(struct call_tree *tree, struct tree_node node)
{
	size_t capacity = tree->nodes.capacity, row = tree->event_count * sizeof(uint64_t);
	uint64_t *counts = array_grown(tree->counts, tree->nodes.count, &capacity, row);

	tree->counts = counts;
	if (capacity == tree->nodes.count || tree->nodes.count == UINT32_MAX ||
	    !array_append(&tree->nodes, 0))
		return false;
	tree->nodes.items[tree->nodes.count - 1] = node;
	memset(call_tree_counts(tree, tree->nodes.count - 1), 0, row);
	return true;
}

struct call_tree *call_tree_new(size_t event_count)
{
	struct call_tree *tree = calloc(1, sizeof(*tree));

	if (!tree)
		return NULL;
	tree->event_count = event_count;
	call_tree_name(tree, "", "");
	if (!tree->failed && array_append(&tree->places, 0, 0) &&
	    append_node(tree, (struct tree_node){ .kind = TREE_SPAN }))
		return tree;
	call_tree_free(tree);
	return NULL;
}

void call_tree_free(struct call_tree *tree)
{
	if (!tree)
		return;
	tdestroy(tree->names_by_text, free);
	free(tree->nodes.items);
	free(tree->counts);
	free(tree->names.items);
	free(tree->places.items);
	free(tree->children.slots);
	free(tree->places_by_line.slots);
	free(tree);
}

static int by_text(const void *left, const void *right)
{
	const struct tree_name *a = left, *b = right;

	return strcmp(a->text, b->text) ?: strcmp(a->object, b->object);
}

uint32_t call_tree_name(struct call_tree *tree, const char *text, const char *object)
{
	struct tree_name key = { tree->names.count, text, object }, *name;
	struct tree_name **known = tfind(&key, &tree->names_by_text, by_text);
	char *space;

	if (known)
		return (*known)->index;
	name = malloc(sizeof(*name) + strlen(text) + strlen(object) + 2);
	if (!name)
		return fail(tree);
	space = stpcpy((char *)(name + 1), text) + 1;
	stpcpy(space, object);
	*name = (struct tree_name){ key.index, (char *)(name + 1), space };
	/* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
	if (array_append(&tree->names, name) && tsearch(name, &tree->names_by_text, by_text))
		return key.index;
	tree->names.count = key.index;
	free(name);
	return fail(tree);
}

uint32_t call_tree_place(struct call_tree *tree, const char *file, unsigned line)
{
	uint32_t name, *place;

	if (!file)
		return 0;
	name = call_tree_name(tree, file, "");
	place = pair_map_at(&tree->places_by_line, name, line);
	if (!place || (!*place && !array_append(&tree->places, name, line)))
		return fail(tree);
	return *place = *place ?: tree->places.count - 1;
}

const char *call_tree_file(const struct call_tree *tree, uint32_t place)
{
	return place ? tree->names.items[tree->places.items[place].file]->text : NULL;
}

uint32_t call_tree_child(struct call_tree *tree, uint32_t parent, enum tree_kind kind,
			 uint32_t name, uint32_t place)
{
	uint32_t *child =
		pair_map_at(&tree->children, (uint64_t)parent << 32 | name, place << 2 | kind);

	if (child && *child)
		return *child;
	if (!child ||
	    !append_node(tree, (struct tree_node){
				       .parent = parent,
				       .next_sibling = tree->nodes.items[parent].first_child,
				       .kind = kind,
				       .name = name,
				       .place = place,
			       }))
		return fail(tree);
	return tree->nodes.items[parent].first_child = *child = tree->nodes.count - 1;
}

uint32_t call_tree_host(const struct call_tree *tree, uint32_t *hosts, uint32_t index)
{
	const struct tree_node *node = &tree->nodes.items[index];

	hosts[index] = hosts[node->parent];
	/* A narrowed profile may begin at an inlined function. */
	if (node->kind == TREE_CALLED || (node->kind == TREE_INLINED && !hosts[index]))
		hosts[index] = node->name;
	return hosts[index];
}

void call_tree_walk(const struct call_tree *tree, bool (*enter)(uint32_t node, void *context),
		    void (*leave)(uint32_t node, void *context), void *context)
{
	const struct tree_node *nodes = tree->nodes.items;
	uint32_t node = nodes[CALL_TREE_ROOT].first_child;

	while (node) {
		if (enter(node, context) && nodes[node].first_child) {
			node = nodes[node].first_child;
			continue;
		}
		for (; node; node = nodes[node].parent) {
			if (leave)
				leave(node, context);
			if (nodes[node].next_sibling)
				break;
		}
		node = nodes[node].next_sibling;
	}
}
