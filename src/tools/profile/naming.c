#include "tools/profile/naming.h"

#include <steadycount/profile.h>
#include <string.h>

#include "base/lock.h"
#include "base/objects.h"

#define FULL_TREE_AT_LEAST 500000 /* nodes */

enum node_role {
	ROLE_FRAME,
	ROLE_STUB,   /* in a PLT; it has no frame, and its cost goes to the call that led to it */
	ROLE_BINDER, /* the dynamic linker, looking up a function at its first call */
	ROLE_LEFT_OUT,
};

/* Where a recorded node, or one of its instructions, lies in the call tree. */
struct tree_position {
	uint32_t node, place;
	enum node_role role;
};

struct naming {
	const struct recording *recording;
	struct call_tree *tree;
	struct locator *locator;
	struct tree_position *positions; /* of the recorded nodes */
};

static const struct tree_node *node_at(const struct naming *naming, uint32_t node)
{
	return &naming->tree->nodes.items[node];
}

static bool is_stub(const struct location *location)
{
	return location->function && function_is_stub(location->function);
}

/* Find an instruction that ran in the frame of the recorded node @parent. */
static struct tree_position position_of_code(struct naming *naming, uint32_t parent,
					     uint32_t object, uint64_t offset)
{
	struct tree_position at = naming->positions[parent];
	struct location code;

	if (at.role == ROLE_STUB)
		return (struct tree_position){ .node = at.node, .place = at.place };
	code = locate_line(naming->locator, object, offset);
	if (is_stub(&code) && node_at(naming, at.node)->kind != TREE_SPAN)
		return (struct tree_position){ .node = at.node };
	/* A flat site, or code that was reached without a call, still gets its own function. */
	if (code.name != node_at(naming, at.node)->name)
		at.node = call_tree_child(naming->tree, at.node, TREE_CALLED, code.name, 0);
	return (struct tree_position){ .node = locate_inlined(naming->locator, object, at.node,
							      code.inlined),
				       .place = code.place };
}

/* The dynamic linker exports every other function that a PLT can lead to. */
static bool enters_binder(struct naming *naming, const struct recorded_node *call,
			  const struct location *to)
{
	const char *object = basename(naming->recording->objects.items[call->to_object].path);
	const char *symbol = to->function ? to->function->symbol : NULL;

	return naming->positions[call->parent].role == ROLE_STUB &&
	       strncmp(object, "ld-", 3) == 0 && (!symbol || strstr(symbol, "_dl_runtime_"));
}

/* A jump between a function and a part that the compiler split from it is no call. */
static bool stays_in_function(struct naming *naming, const struct recorded_node *call,
			      const struct location *to)
{
	const struct recorded_node *parent = &naming->recording->nodes.items[call->parent];
	const struct tree_position *at = &naming->positions[call->parent];

	if (!to->function || at->role != ROLE_FRAME || to->name != node_at(naming, at->node)->name)
		return false;
	return to->distance ||
	       (function_is_part(to->function) &&
		locate_function(naming->locator, parent->to_object, parent->to).function !=
			to->function);
}

/* The binder calls a private function to look a name up, and then jumps to what that found. */
static bool leaves_binder(struct naming *naming, const struct recorded_node *call,
			  const struct location *to)
{
	const char *symbol = to->function ? to->function->symbol : NULL;

	return naming->positions[call->parent].role == ROLE_BINDER &&
	       (call->to_object != naming->recording->nodes.items[call->parent].to_object ||
		(symbol && !strstr(symbol, "_fixup")));
}

static struct tree_position position_of_caller(struct naming *naming,
					       const struct recorded_node *call,
					       const struct location *to)
{
	if (leaves_binder(naming, call, to)) {
		const struct tree_node *binder =
			node_at(naming, naming->positions[call->parent].node);

		return (struct tree_position){ .node = binder->parent, .place = binder->place };
	}
	if (call->from_object == NO_OBJECT)
		return naming->positions[call->parent];
	return position_of_code(naming, call->parent, call->from_object, call->from);
}

static struct tree_position enter(struct naming *naming, struct tree_position caller, uint32_t name,
				  uint64_t calls)
{
	uint32_t node = call_tree_child(naming->tree, caller.node, TREE_CALLED, name, caller.place);

	naming->tree->nodes.items[node].calls += calls;
	return (struct tree_position){ .node = node };
}

static struct tree_position position_of_call(struct naming *naming,
					     const struct recorded_node *call)
{
	struct location to = locate_function(naming->locator, call->to_object, call->to);
	struct tree_position at;

	if (stays_in_function(naming, call, &to))
		return naming->positions[call->parent];
	at = position_of_caller(naming, call, &to);
	if (is_stub(&to))
		return (struct tree_position){ at.node, at.place, ROLE_STUB };
	at = enter(naming, at, to.name, call->calls);
	at.role = enters_binder(naming, call, &to) ? ROLE_BINDER : ROLE_FRAME;
	return at;
}

static struct tree_position position_of_entry(struct naming *naming,
					      const struct recorded_node *entry)
{
	struct tree_position at = { .node = naming->positions[entry->parent].node };
	struct location to = locate_function(naming->locator, entry->to_object, entry->to);

	if (entry->kind == STEADY_NODE_UNKNOWN)
		at = enter(naming, at,
			   call_tree_name(naming->tree, STEADY_UNKNOWN_CALLER, OBJECT_UNKNOWN), 0);
	/* A thread or a region may begin in the middle of a function, which is no call of it. */
	return enter(naming, at, to.name, to.distance ? 0 : entry->calls);
}

static uint32_t span_node(struct naming *naming, uint32_t parent, size_t span)
{
	uint32_t name = call_tree_name(naming->tree, naming->recording->spans.items[span], "");

	return call_tree_child(naming->tree, parent, TREE_SPAN, name, 0);
}

static struct tree_position position_of_root(struct naming *naming,
					     const struct recorded_node *root)
{
	uint32_t node = CALL_TREE_ROOT;

	for (uint64_t i = root->from; i < root->to; i++) {
		if (naming->recording->open_spans.items[i] < naming->recording->spans.count)
			node = span_node(naming, node, naming->recording->open_spans.items[i]);
	}
	return (struct tree_position){ .node = node };
}

static struct tree_position position_of(struct naming *naming, const struct recorded_node *node)
{
	switch (node->kind) {
	case STEADY_NODE_ROOT:
		return position_of_root(naming, node);
	case STEADY_NODE_CALL:
		return position_of_call(naming, node);
	case STEADY_NODE_CODE:
		return position_of_code(naming, node->parent, node->to_object, node->to);
	default:
		return position_of_entry(naming, node);
	}
}

static void add_cost(struct naming *naming, struct tree_position at, const uint64_t *counts)
{
	struct call_tree *tree = naming->tree;
	uint64_t any = 0;

	for (size_t i = 0; i < tree->event_count; i++)
		any |= counts[i];
	if (!any)
		return;
	if (node_at(naming, at.node)->kind == TREE_SPAN)
		at = enter(naming, at, call_tree_name(tree, OBJECT_UNKNOWN, OBJECT_UNKNOWN), 0);
	if (at.place)
		at.node = call_tree_child(tree, at.node, TREE_LINE, node_at(naming, at.node)->name,
					  at.place);
	counts_add(call_tree_counts(tree, at.node), counts, tree->event_count);
}

/* Once its tree is full, the translator gives a frame the cost that was meant for a new leaf. */
static bool lacks_leaves(const struct recording *recording, const struct recorded_node *node)
{
	return recording->nodes.count > FULL_TREE_AT_LEAST && node->kind == STEADY_NODE_CALL &&
	       recording->objects.items[node->to_object].has_leaves;
}

static void name_node(struct naming *naming, size_t index, const uint64_t *counts)
{
	const struct recorded_node *node = &naming->recording->nodes.items[index];
	uint64_t offset = node->to;

	naming->tree->lost_detail |= counts[0] && lacks_leaves(naming->recording, node);
	naming->positions[index] = position_of(naming, node);
	add_cost(naming, naming->positions[index], counts);
	for (uint64_t steps = node->kind == STEADY_NODE_CODE ? node->steps : 0; steps;
	     steps >>= STEP_BITS) {
		offset += steps % (1 << STEP_BITS);
		add_cost(naming, position_of_code(naming, node->parent, node->to_object, offset),
			 counts);
	}
}

static bool is_outside_spans(const struct naming *naming, const struct recorded_node *node)
{
	return node->kind == STEADY_NODE_ROOT
		       ? node->from == node->to
		       : naming->positions[node->parent].role == ROLE_LEFT_OUT;
}

static void name_nodes(struct naming *naming, bool only_spans)
{
	const struct recording *recording = naming->recording;
	const uint8_t *packed = recording->counts.items;
	uint64_t counts[naming->tree->event_count];

	/* A span in which nothing ran must still be known by its name. */
	for (size_t i = 0; i < recording->spans.count; i++)
		span_node(naming, CALL_TREE_ROOT, i);
	for (size_t i = 0; i < recording->nodes.count && !naming->tree->failed; i++) {
		packed = recording_unpack(packed, counts, naming->tree->event_count);
		if (only_spans && is_outside_spans(naming, &recording->nodes.items[i]))
			naming->positions[i].role = ROLE_LEFT_OUT;
		else
			name_node(naming, i, counts);
	}
}

struct call_tree *name_recording(const struct recording *recording, size_t event_count,
				 enum naming_detail detail, bool only_spans)
{
	struct naming naming = { .recording = recording, .tree = call_tree_new(event_count) };

	naming.positions = calloc(recording->nodes.count + 1, sizeof(*naming.positions));
	/* The lock guards the images, and libdw, which is not thread-safe. */
	library_lock();
	if (naming.tree && naming.positions)
		naming.locator = locator_new(recording, naming.tree, detail);
	if (naming.locator)
		name_nodes(&naming, only_spans);
	library_unlock();
	if (!naming.locator || naming.tree->failed) {
		call_tree_free(naming.tree);
		naming.tree = NULL;
	}
	locator_free(naming.locator);
	free(naming.positions);
	return naming.tree;
}
