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
/* Give a new @stack the frames of @from. With no memory, it stays empty. */
void call_stack_copy(struct call_stack *stack, const struct call_stack *from);
/* Keep the stack, and count under @root from now on. */
void call_stack_move(struct call_stack *stack, struct node *root);
void call_stack_enter_handler(struct call_stack *stack, uintptr_t frame, uintptr_t sp);
void call_stack_leave_handler(struct call_stack *stack, uintptr_t frame);
/* Settle the waiting transfer, which led to @path. */
void call_stack_settle(struct call_stack *stack, const struct path *path);

/* Return: the entry for @sp, or else the free one in which it belongs. */
static inline struct caller *call_stack_find(const struct call_stack *stack, uint32_t sp)
{
	uint32_t index = sp * 0x9e3779b1 >> (32 - stack->caller_bits);

	while (__builtin_expect(stack->callers[index].sp != sp, 0) && stack->callers[index].node)
		index = (index + 1) & ((1U << stack->caller_bits) - 1);
	return &stack->callers[index];
}

/* The common call: from a frame that has made one before, to a stack that has been seen before. */
static INLINE struct node *call_stack_call(struct call_stack *stack, const struct node *frame,
					   const struct path *from, uint32_t sp,
					   const struct path *to)
{
	struct caller *caller = call_stack_find(stack, sp);
	uint32_t parent = tree_id(stack->tree, frame);

	if (__builtin_expect(!caller->node || to->pc == from->end, 0))
		return NULL;
	struct node *callee = tree_child(stack->tree, parent, NODE_CALL,
					 from->site ? from->last : 0, to->location);

	if (__builtin_expect(!callee, 0))
		return NULL;
	*caller = (struct caller){ sp, from->end, parent, stack->now.sp };
	node_add(callee, &callee->runs, 1);
	stack->now.sp = sp;
	return tree_node(stack->tree, callee->folded);
}

static INLINE struct node *call_stack_return(struct call_stack *stack, const struct node *frame,
					     uint32_t sp, const struct path *to)
{
	const struct caller *caller = call_stack_find(stack, sp + ISA_RETURN_SIZE);
	struct node *node = tree_node(stack->tree, caller->node);

	if (__builtin_expect(caller->return_pc != (uint32_t)to->pc || node->root != frame->root, 0))
		return NULL;
	stack->now.sp = caller->own_sp;
	return node;
}

/* Return: the frame in which @to runs, after @from has left @frame by a @transfer at @sp. */
static INLINE struct node *call_stack_follow(struct call_stack *stack, struct node *frame,
					     enum transfer transfer, const struct path *from,
					     uint32_t sp, const struct path *to)
{
	struct node *next = NULL;

	if (transfer == TRANSFER_CALL)
		next = call_stack_call(stack, frame, from, sp, to);
	else if (transfer == TRANSFER_RETURN)
		next = call_stack_return(stack, frame, sp, to);
	else if (to->function == from->function && to->function)
		return frame;
	if (next)
		return next;
	stack->now = (struct stack_position){ frame, stack->now.sp, from, sp };
	call_stack_settle(stack, to);
	return stack->now.node;
}

#endif
