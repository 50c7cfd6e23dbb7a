#include "translator/engine/stacks.h"

#include "translator/engine/engine.h"
#include "translator/engine/text.h"

/* Room for a frame from every signal at once. A thread normally touches two or three pages. */
#define STACK_SIZE (256 * KiB)
#define FEWEST_TO_SWEEP 8

_Static_assert(sizeof(struct action) * SIGNAL_COUNT <= SMALLEST_PAGE, "the actions must fit");

struct stack *all_stacks;
static struct stack *free_stacks;
static size_t stack_count, next_sweep = FEWEST_TO_SWEEP;

void stack_release(struct stack *stack)
{
	memory_free(stack->scratch, stack->scratch_size);
	stack->scratch = NULL;
	stack->thread = NULL;
	stack->next_free = free_stacks;
	free_stacks = stack;
}

/* A thread cannot free the stack that it ends on, and one that has gone native ends unseen. */
static void sweep(void)
{
	size_t alive = 0;

	for (struct stack *stack = all_stacks; stack; stack = stack->next) {
		int tid = LOAD(stack->tid);

		if (!tid || !task_is_gone(stack->pid, tid)) {
			alive++;
			continue;
		}
		/* A run's thread is the ledger's to sweep, and may be another's by now. */
		if (engine.regions && stack->thread)
			engine.client->thread_end(stack->thread);
		stack_release(stack);
	}
	next_sweep = 2 * alive + FEWEST_TO_SWEEP;
}

static struct stack *create(void)
{
	char *memory = memory_allocate(STACK_SIZE);

	if (!memory)
		return NULL;
	sys(SYS_mprotect, memory, page_size, PROT_NONE);
	/* Few threads use @actions, so those get a page to themselves. */
	struct stack *stack = (struct stack *)(memory + STACK_SIZE - SMALLEST_PAGE -
					       offsetof(struct stack, actions));

	stack->next = all_stacks;
	STORE(all_stacks, stack); /* signal handlers read the list without the lock */
	stack_count++;
	return stack;
}

struct stack *stack_take(void)
{
	if (!free_stacks && stack_count >= next_sweep)
		sweep();
	struct stack *stack = free_stacks ? free_stacks : create();

	if (!stack)
		return NULL;
	free_stacks = stack->next_free;
	stack->pid = stack->tid = 0;
	stack->filter = NULL;
	return stack;
}

void stack_attach(struct stack *stack, struct thread *thread)
{
	uint64_t life = thread->life;

	bytes_fill(thread, 0, offsetof(struct thread, counters));
	thread->life = life + 1;
	thread->self = thread;
	thread->section = &thread->no_section;
	thread->stack = stack;
	thread->engine_sp = align_down((uintptr_t)stack, 64);
	thread->signal.actions = process_actions;
	stack->thread = thread;
}

void stack_claim(struct stack *stack)
{
	stack->pid = (int)sys(SYS_getpid);
	STORE(stack->tid, (int)sys(SYS_gettid));
}

void stacks_after_fork(struct stack *survivor)
{
	free_stacks = NULL;
	for (struct stack *stack = all_stacks; stack; stack = stack->next) {
		if (stack == survivor)
			stack_claim(stack);
		else
			stack_release(stack);
	}
}
