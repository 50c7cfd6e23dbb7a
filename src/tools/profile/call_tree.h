/*
 * A profile's costs once they have names. Below the root come the spans that were open, then the
 * frames, and last the source lines. Every table, graph and file is derived from this tree.
 */
#ifndef TOOLS_PROFILE_CALL_TREE_H
#define TOOLS_PROFILE_CALL_TREE_H

#include "base/array.h"
#include "tools/profile/pair_map.h"

#define CALL_TREE_ROOT 0

enum tree_kind {
	TREE_SPAN, /* the root is one too, with an empty name */
	TREE_CALLED,
	TREE_INLINED,
	TREE_LINE,
};

/* A function and its object, or else a span or a source file, whose object is "". */
struct tree_name {
	uint32_t index;
	const char *text, *object;
};

/* Line 0 of file 0 means that it is unknown. */
struct tree_place {
	uint32_t file, line;
};

struct tree_node {
	uint32_t parent, first_child, next_sibling; /* a parent comes before its children */
	enum tree_kind kind;
	uint32_t name;	/* a line has that of its frame */
	uint32_t place; /* a line's own, or where a frame was called or inlined */
	uint64_t calls;
};

/* When memory runs out, calls return index 0 and set @failed, so callers test only at the end. */
struct call_tree {
	size_t event_count;
	ARRAY(struct tree_node) nodes;
	uint64_t *counts; /* the self cost of each node */
	ARRAY(struct tree_name *) names;
	ARRAY(struct tree_place) places;
	void *names_by_text;
	struct pair_map children, places_by_line;
	/* The translator ran out of room: some inlined or generated code counts in its caller. */
	bool lost_detail;
	bool failed;
};

/* Return: a tree with only its root, or NULL. */
struct call_tree *call_tree_new(size_t event_count);
void call_tree_free(struct call_tree *tree);

/* Each of these finds or adds an item, and returns its index. */
uint32_t call_tree_name(struct call_tree *tree, const char *text, const char *object);
uint32_t call_tree_place(struct call_tree *tree, const char *file, unsigned line);
uint32_t call_tree_child(struct call_tree *tree, uint32_t parent, enum tree_kind kind,
			 uint32_t name, uint32_t place);

/* Return: the file of @place, or NULL if it is unknown. */
const char *call_tree_file(const struct call_tree *tree, uint32_t place);

/*
 * Store in @hosts, and return, the name of the function whose machine code holds @node, which may
 * be inlined in it. @hosts must already have that of the node's parent.
 */
uint32_t call_tree_host(const struct call_tree *tree, uint32_t *hosts, uint32_t node);

static inline uint64_t *call_tree_counts(const struct call_tree *tree, uint32_t node)
{
	return tree->counts + node * tree->event_count;
}

static inline void counts_add(uint64_t *sum, const uint64_t *counts, size_t event_count)
{
	for (size_t i = 0; i < event_count; i++)
		sum[i] += counts[i];
}

/*
 * Visit the nodes below the root, depth first and without recursion. @enter says whether to visit
 * a node's children. @leave, which may be NULL, follows them.
 */
void call_tree_walk(const struct call_tree *tree, bool (*enter)(uint32_t node, void *context),
		    void (*leave)(uint32_t node, void *context), void *context);

#endif
