#include "translator/instruments/tree.h"

/* Cycles have a column for each cause but issue, which follows from the instructions. */
static unsigned with_columns(unsigned events)
{
	if (events >> TRANSLATOR_CYCLES)
		events |= TRANSLATOR_EVENTS(TRANSLATOR_CYCLES, TRANSLATOR_ALL_EVENTS);
	return (events | 1U << TRANSLATOR_INSTRUCTIONS) &
	       ~TRANSLATOR_EVENTS(TRANSLATOR_CYCLES, TRANSLATOR_CYCLES_SLOW);
}

static size_t column_count(unsigned events)
{
	return bits_set(with_columns(events)) - 1;
}

static size_t node_words(unsigned events)
{
	size_t size = offsetof(struct node, low_bits) + column_count(events) * sizeof(uint16_t);

	return align_up(size, sizeof(uint64_t)) / sizeof(uint64_t);
}

size_t tree_size(unsigned events)
{
	return sizeof(struct tree) +
	       TREE_NODES * (node_words(events) + column_count(events)) * sizeof(uint64_t);
}

void tree_init(struct tree *tree, unsigned events)
{
	tree->events = with_columns(events);
	tree->node_words = node_words(events);
	for (int event = 0; event < TRANSLATOR_ALL_EVENTS; event++)
		tree->columns[event] = event != TRANSLATOR_INSTRUCTIONS && tree->events >> event & 1
					       ? tree->column_count++
					       : NO_COLUMN;
}

static uint64_t *carry_row(const struct tree *tree, uint32_t row)
{
	return (uint64_t *)&tree
		->words[TREE_NODES * tree->node_words + (size_t)row * tree->column_count];
}

/* There is a row for every node. The few that races waste are those of nodes that need none. */
void tree_carry(const struct tree *tree, struct node *node, unsigned column, uint64_t amount)
{
	if (!LOAD(node->carries)) {
		uint32_t row = 1 + FETCH_ADD(((struct tree *)tree)->carry_rows, 1);

		SWAP_IF(node->carries, 0, smaller(row, TREE_NODES - 1));
	}
	node_add(node, &carry_row(tree, LOAD(node->carries))[column], amount);
}

uint64_t tree_column(const struct tree *tree, const struct node *node, int event)
{
	int end = event == TRANSLATOR_CYCLES ? TRANSLATOR_ALL_EVENTS : event + 1;
	uint64_t sum = event == TRANSLATOR_INSTRUCTIONS ? node->instructions : 0;
	uint32_t row = LOAD(node->carries);

	for (; event < end; event++) {
		unsigned column = tree->columns[event];

		if (column != NO_COLUMN)
			sum += node->low_bits[column] + (row ? carry_row(tree, row)[column] : 0);
	}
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
