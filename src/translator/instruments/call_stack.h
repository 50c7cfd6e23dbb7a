/*
 * Follows a thread's call stack through the tree, from its calls, returns and jumps.
 *
 * There is no shadow stack. Each call is remembered under the stack pointer that it was made with,
 * and whatever later arrives there with that stack pointer is back in the caller. This one rule
 * serves returns, longjmp, exceptions and coroutines.
 */
#ifndef TRANSLATOR_INSTRUMENTS_CALL_STACK_H
#define TRANSLATOR_INSTRUMENTS_CALL_STACK_H

#include "translator/engine/log.h"
#include "translator/instruments/tree.h"

#define NESTED_HANDLERS 8

/* Addresses are their low halves. */
struct caller {
	uint32_t sp;	    /* before the call */
	uint32_t return_pc; /* 0 for a signal's handler */
	uint32_t node;	    /* 0 if the entry is free */
	uint32_t own_sp;    /* with which the caller was itself called */
};

struct stack_position {
	struct node *node;
	uint32_t sp; /* with which the present function was called */
	/* The last path, if its transfer is waiting to see where it led. */
	const struct path *leaving;
	uint32_t leaving_sp;
};

struct call_stack {
	struct tree *tree;
	struct node *root;
	struct stack_position now;
	struct caller *callers; /* a hash table */
	uint32_t caller_count, caller_bits;
	unsigned handler_count;
	struct interruption {
		uintptr_t frame;
		struct stack_position position;
	} interruptions[NESTED_HANDLERS];
};

/* Start with nothing on the stack. Return: false if there is no memory. */
bool call_stack_init(struct call_stack *stack, struct tree *tree);
void call_stack_free(struct call_stack *stack);
/* Keep the stack, and count under @root from now on. */
void call_stack_move(struct call_stack *stack, struct node *root);
void call_stack_enter_handler(struct call_stack *stack, uintptr_t frame, uintptr_t sp);
void call_stack_leave_handler(struct call_stack *stack, uintptr_t frame);
/* Settle the waiting transfer, which led to @path, in the cases that call_stack_arrive() leaves. */
void call_stack_settle(struct call_stack *stack, const struct path *path);

/* Return: the entry for @sp, or else the free one in which it belongs. */
static inline struct caller *call_stack_find(const struct call_stack *stack, uint32_t sp)
{
	uint32_t index = sp * 0x9e3779b1 >> (32 - stack->caller_bits);

	while (stack->callers[index].sp != sp && stack->callers[index].node)
		index = (index + 1) & ((1U << stack->caller_bits) - 1);
	return &stack->callers[index];
}

/* The common call: from a frame that has made one before, to a stack that has been seen before. */
static inline bool call_stack_call_quickly(struct call_stack *stack, const struct path *path)
{
	struct stack_position *now = &stack->now;
	const struct path *from = now->leaving;
	struct caller *caller = call_stack_find(stack, now->leaving_sp);
	uint32_t parent = tree_id(stack->tree, now->node);

	if (!caller->node || path->pc == from->end)
		return false;
	struct node *callee = tree_child(stack->tree, parent, NODE_CALL,
					 from->has_lines ? from->last : 0, path->location);

	if (!callee)
		return false;
	*caller = (struct caller){ now->leaving_sp, from->end, parent, now->sp };
	node_add(callee, &callee->runs, 1);
	now->node = callee->recursive ? tree_node(stack->tree, callee->folded) : callee;
	now->sp = now->leaving_sp;
	return true;
}

static inline bool call_stack_return_quickly(struct call_stack *stack, const struct path *path)
{
	struct stack_position *now = &stack->now;
	const struct caller *caller = call_stack_find(stack, now->leaving_sp + ISA_RETURN_SIZE);
	struct node *node = tree_node(stack->tree, caller->node);

	if (caller->return_pc != (uint32_t)path->pc || node->root != stack->root->root)
		return false;
	now->node = node;
	now->sp = caller->own_sp;
	return true;
}

/* The waiting transfer has led to @path. */
static inline void call_stack_arrive(struct call_stack *stack, const struct path *path)
{
	enum transfer transfer = stack->now.leaving->transfer;

	if (!(transfer == TRANSFER_CALL && call_stack_call_quickly(stack, path)) &&
	    !(transfer == TRANSFER_RETURN && call_stack_return_quickly(stack, path)))
		call_stack_settle(stack, path);
	stack->now.leaving = NULL;
}

#endif
