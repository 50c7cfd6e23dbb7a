/*
 * Where instruments put what they count: a forest of nodes, each with a count for every event that
 * was asked for. A root stands for one thread while certain spans are open, so only that thread
 * writes to the nodes below it. Threads beyond the first few share roots, and add atomically, so
 * that a thousand alike do not take a thousand copies. A run's tree is shared by all its processes,
 * and has no lock.
 */
#ifndef TRANSLATOR_INSTRUMENTS_TREE_H
#define TRANSLATOR_INSTRUMENTS_TREE_H

#include "translator/engine/sys.h"
#include "translator/translator.h"

#define TREE_NODES ((size_t)1 << 21)
#define TREE_BUCKETS ((size_t)1 << 19)
#define NO_COLUMN 0xff
#define SOLE_OWNERS 48
#define SHARED_OWNERS 16
#define SMALL_THREADS_OWNER (SOLE_OWNERS + SHARED_OWNERS) /* see small_threads.h */

/* Few nodes have these, so they get the last columns, which are only in the rows of carries. */
#define RARE_COLUMNS                                                                            \
	(TRANSLATOR_HEAP_EVENTS | 1U << TRANSLATOR_SYSCALLS | 1U << TRANSLATOR_REP_ITERATIONS | \
	 1U << TRANSLATOR_CYCLES_CHAINS | 1U << TRANSLATOR_CYCLES_PAGES |                       \
	 1U << TRANSLATOR_CYCLES_SYSCALLS)

enum node_kind {
	NODE_ROOT,    /* @from is its owner, and @to its set of spans */
	NODE_CALL,    /* @from and @to are locations; @from is 0 in code with no sites */
	NODE_ENTRY,   /* @to is where a thread or a handler began; 0 for calls that found no room */
	NODE_UNKNOWN, /* @to is where a switch of stacks led */
	NODE_CODE,    /* @to is a site; @from is 1 in generated code, which has no other names */
};

/* A node is known by its offset in the tree's words, and 0 is none. */
struct node {
	uint64_t to, from;
	uint32_t parent;
	uint32_t next; /* in its bucket */
	uint32_t kind : 3;
	uint32_t recursive : 1; /* the same call is further up the stack */
	uint32_t shared : 1;	/* several threads may write to it at once */
	uint32_t root : 27;
	uint32_t folded; /* the node that stands for the stack after this call: mostly itself */
	/* Calls; or how often a site ran; or for a root, the instructions that it has seen. */
	uint64_t runs;
	uint64_t instructions; /* those of a site are implied by @runs, as are its other flows */
	/* Most count little, so a node holds only the low bits of the other common events. */
	uint32_t carries;    /* the number of the row that has the rest, or 0 */
	uint16_t low_bits[]; /* by column */
};

struct tree {
	uint32_t events;     /* a bit for each that is counted */
	uint32_t node_words; /* the size of a node */
	uint32_t column_count, node_count, carry_rows, carries_at;
	uint32_t unseen_allocators; /* processes with none, or a hidden one */
	bool hidden_accesses, lost_blocks;
	uint64_t peak_heap;
	uint8_t columns[TRANSLATOR_ALL_EVENTS]; /* instructions need none */
	uint32_t buckets[TREE_BUCKETS];
	uint64_t words[] __attribute__((aligned(64))); /* the nodes, and then the rows of carries */
};

size_t tree_size(unsigned events);
/* @tree is zeroed memory of that size. */
void tree_init(struct tree *tree, unsigned events);

static inline struct node *tree_node(const struct tree *tree, uint32_t id)
{
	return (struct node *)&tree->words[id];
}

static inline uint32_t tree_id(const struct tree *tree, const struct node *node)
{
	return (const uint64_t *)node - tree->words;
}

/* Nodes are numbered from 1, in the order in which they were made: a parent before its children. */
static inline uint32_t tree_node_count(const struct tree *tree)
{
	return smaller(LOAD(tree->node_count), TREE_NODES - 1);
}

static inline const struct node *tree_node_numbered(const struct tree *tree, uint32_t number)
{
	return tree_node(tree, number * tree->node_words);
}

/* Return: a node's own count of @event. */
uint64_t tree_column(const struct tree *tree, const struct node *node, int event);

/* Return: the owner of the roots of a thread. */
static inline uint32_t tree_owner(uint32_t thread)
{
	return thread < SOLE_OWNERS ? thread : SOLE_OWNERS + thread % SHARED_OWNERS;
}

/* Every change to a node's @runs or @instructions goes through this. */
static inline void node_add(const struct node *node, uint64_t *count, uint64_t amount)
{
	if (__builtin_expect(node->shared, 0))
		__atomic_fetch_add(count, amount, __ATOMIC_RELAXED);
	else
		*count += amount;
}

static inline uint64_t *tree_carries(const struct tree *tree, uint32_t row)
{
	return (uint64_t *)&tree->words[tree->carries_at + row * tree->column_count];
}

/* Return: the node's new row of carries. */
uint32_t tree_add_carries(const struct tree *tree, struct node *node);

/* For any event but instructions. */
static inline void tree_count(const struct tree *tree, struct node *node,
			      enum translator_event event, uint64_t amount)
{
	unsigned column = tree->columns[event];
	uint64_t sum = amount;

	if (column == NO_COLUMN)
		return;
	if (!(RARE_COLUMNS >> event & 1)) {
		if (__builtin_expect(node->shared, 0))
			sum += __atomic_fetch_add(&node->low_bits[column], amount,
						  __ATOMIC_RELAXED);
		else
			node->low_bits[column] = sum += node->low_bits[column];
		if (USUALLY(sum <= UINT16_MAX))
			return;
		sum -= (uint16_t)sum;
	}
	uint32_t row = LOAD(node->carries) ?: tree_add_carries(tree, node);

	node_add(node, &tree_carries(tree, row)[column], sum);
}

/* Neighbouring sites under one parent have neighbouring buckets, which spares the data cache. */
static inline uint32_t *tree_bucket(struct tree *tree, uint32_t parent, uint64_t from, uint64_t to)
{
	return &tree->buckets[((uint64_t)parent * 40503 + from + to) % TREE_BUCKETS];
}

/* Return: the new node, or NULL if there is no room for one of its kind. */
struct node *tree_add(struct tree *tree, uint32_t parent, enum node_kind kind, uint64_t from,
		      uint64_t to);

/* Find a child of @parent, or else add it. */
static INLINE struct node *tree_child(struct tree *tree, uint32_t parent, enum node_kind kind,
				      uint64_t from, uint64_t to)
{
	for (uint32_t id = LOAD(*tree_bucket(tree, parent, from, to)); id;) {
		struct node *node = tree_node(tree, id);

		if (__builtin_expect(node->to == to && node->parent == parent &&
					     node->from == from && node->kind == kind,
				     1))
			return node;
		id = node->next;
	}
	return tree_add(tree, parent, kind, from, to);
}

#endif
