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
#include "translator/instruments/recent.h"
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
	uint32_t caller_count;
	size_t caller_mask;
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
/* Settle the waiting transfer, which led to @path. Return: the node of any call that it made. */
struct node *call_stack_settle(struct call_stack *stack, const struct path *path);
/* The same for the transfer of @record, in @frame. Return: the frame of the next record. */
uint32_t call_stack_follow_slowly(struct call_stack *stack, struct recent *recent, uint32_t frame,
				  const struct path *all_paths, const union record *record);

/* Return: the entry for @sp, or else the free one in which it belongs. */
static inline struct caller *call_stack_find(const struct call_stack *stack, uint32_t sp)
{
	size_t index = sp * 0x9e3779b97f4a7c15 >> 35 & stack->caller_mask;

	while (!USUALLY(stack->callers[index].sp == sp) && stack->callers[index].node)
		index = (index + 1) & stack->caller_mask;
	return &stack->callers[index];
}

#endif
