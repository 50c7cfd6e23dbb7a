#include "translator/instruments/tree.h"

#include "translator/engine/text.h"
#include "translator/instruments/model/reference_cpu.h"

#define IMPLIED_EVENTS \
	(1U << TRANSLATOR_CYCLES | 1U << TRANSLATOR_CYCLES_ISSUE | 1U << TRANSLATOR_CYCLES_BRANCHES)

/* Cycles have a column for each cause, unless that follows from instructions or mispredictions. */
static unsigned with_columns(unsigned events)
{
	if (events >> TRANSLATOR_CYCLES)
		events |= TRANSLATOR_EVENTS(TRANSLATOR_CYCLES, TRANSLATOR_ALL_EVENTS) |
			  1U << TRANSLATOR_BRANCH_MISSES;
	return events & ~IMPLIED_EVENTS & ~(1U << TRANSLATOR_INSTRUCTIONS);
}

static size_t node_words(unsigned events)
{
	size_t low_bits = bits_set(with_columns(events) & ~RARE_COLUMNS) * sizeof(uint16_t);

	return align_up(offsetof(struct node, low_bits) + low_bits, sizeof(uint64_t)) /
	       sizeof(uint64_t);
}

size_t tree_size(unsigned events)
{
	return sizeof(struct tree) + TREE_NODES * sizeof(uint64_t) *
					     (node_words(events) + bits_set(with_columns(events)));
}

static void add_columns(struct tree *tree, unsigned events)
{
	for (; events; events &= events - 1)
		tree->columns[__builtin_ctz(events)] = tree->column_count++;
}

void tree_init(struct tree *tree, unsigned events)
{
	tree->events = with_columns(events) | 1U << TRANSLATOR_INSTRUCTIONS;
	tree->node_words = node_words(events);
	tree->carries_at = TREE_NODES * tree->node_words;
	bytes_fill(tree->columns, NO_COLUMN, sizeof(tree->columns));
	add_columns(tree, with_columns(events) & ~RARE_COLUMNS);
	add_columns(tree, with_columns(events) & RARE_COLUMNS);
}

/* There are as many rows as nodes. Races waste a few, but no tree has carries in every node. */
uint32_t tree_add_carries(const struct tree *tree, struct node *node)
{
	uint32_t row = 1 + FETCH_ADD(((struct tree *)tree)->carry_rows, 1);

	SWAP_IF(node->carries, 0, smaller(row, TREE_NODES - 1));
	return LOAD(node->carries);
}

static uint64_t own_count(const struct tree *tree, const struct node *node, int event)
{
	unsigned column = tree->columns[event];
	uint32_t row = LOAD(node->carries);

	if (column == NO_COLUMN)
		return event == TRANSLATOR_INSTRUCTIONS ? node->instructions : 0;
	return (RARE_COLUMNS >> event & 1 ? 0 : node->low_bits[column]) +
	       (row ? tree_carries(tree, row)[column] : 0);
}

uint64_t tree_column(const struct tree *tree, const struct node *node, int event)
{
	int end = event == TRANSLATOR_CYCLES ? TRANSLATOR_ALL_EVENTS : event + 1;
	uint64_t sum = 0;

	for (; event < end; event++)
		sum += event == TRANSLATOR_CYCLES_BRANCHES
			       ? MISPREDICTION_CYCLES *
					 own_count(tree, node, TRANSLATOR_BRANCH_MISSES)
			       : own_count(tree, node, event);
	return sum;
}

/*
 * As the tree fills, detail goes first: the sites within calls, and then new stacks. What is left
 * is for the roots, and for one node for each function that a thread calls from then on.
 */
static bool has_room(const struct tree *tree, const struct node *parent, enum node_kind kind,
		     uint64_t from, uint64_t to)
{
	size_t count = LOAD(tree->node_count);

	if (kind == NODE_ROOT || (kind == NODE_ENTRY && !to))
		return count < TREE_NODES;
	if (parent->kind == NODE_ROOT || (parent->kind == NODE_ENTRY && !parent->to))
		return count < TREE_NODES / 32 * 31;
	return count < (kind == NODE_CODE && !from ? TREE_NODES / 2 : TREE_NODES / 8 * 7);
}

/*
 * A call that is already on the stack goes back to that node, unless a call that is new to the
 * stack has come between. So the depth is bounded, and yet every call on the real stack is in the
 * node's path, which keeps inclusive costs exact.
 */
static void fold_recursion(const struct tree *tree, struct node *node)
{
	bool only_repeats = true;

	for (const struct node *above = tree_node(tree, node->parent); above->kind != NODE_ROOT;
	     above = tree_node(tree, above->parent)) {
		if (above->to == node->to && above->from == node->from &&
		    above->kind == node->kind) {
			node->recursive = true;
			node->folded = only_repeats ? tree_id(tree, above) : node->folded;
			return;
		}
		only_repeats &= above->recursive;
	}
}

struct node *tree_add(struct tree *tree, uint32_t parent, enum node_kind kind, uint64_t from,
		      uint64_t to)
{
	if (!has_room(tree, tree_node(tree, parent), kind, from, to))
		return NULL;
	uint32_t number = 1 + FETCH_ADD(tree->node_count, 1), id = number * tree->node_words;
	uint32_t *bucket = tree_bucket(tree, parent, from, to);

	if (number >= TREE_NODES)
		return NULL;
	struct node *node = tree_node(tree, id);

	*node = (struct node){ .to = to, .from = from, .parent = parent, .kind = kind };
	node->root = parent ? tree_node(tree, parent)->root : id;
	node->shared = parent ? tree_node(tree, parent)->shared : from >= SOLE_OWNERS;
	node->folded = id;
	if (kind == NODE_CALL || kind == NODE_ENTRY)
		fold_recursion(tree, node);
	do
		node->next = LOAD(*bucket);
	while (!SWAP_IF(*bucket, node->next, id));
	return node;
}
