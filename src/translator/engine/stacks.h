/* The engine's stacks, one for each thread. All of these need the engine's lock. */
#ifndef TRANSLATOR_ENGINE_STACKS_H
#define TRANSLATOR_ENGINE_STACKS_H

#include "translator/engine/log.h"
#include "translator/engine/signals.h"

struct stack {
	struct stack *next, *next_free;
	int pid, tid;		     /* 0 until the thread has started */
	struct thread *thread;	     /* NULL once it has ended */
	struct thread *own_thread;   /* regions: memory that stays with the stack */
	const struct filter *filter; /* the thread's newest seccomp filter, or NULL */
	struct log *log;	     /* NULL until a thread on this stack needs one */
	struct log own_log;	     /* which @log then points to */
	/* What an exec needs. A vfork child cannot free it, and so leaves it here. */
	void *scratch;
	size_t scratch_size;
	struct action actions[SIGNAL_COUNT]; /* for a child that shares memory but not handlers */
};

extern HIDDEN struct stack *all_stacks;

/* Stacks come back by themselves once their threads are gone. Return: NULL if out of memory. */
struct stack *stack_take(void);
void stack_release(struct stack *stack);
/* Give @thread a fresh start on @stack, keeping its counters. */
void stack_attach(struct stack *stack, struct thread *thread);
/* Record that the caller is the thread that uses @stack. This one needs no lock. */
void stack_claim(struct stack *stack);
/* In the child of a fork, where only the thread of @survivor, if any, exists. */
void stacks_after_fork(struct stack *survivor);

#endif
