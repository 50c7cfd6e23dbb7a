/* Regions' answers to the engine. */
#include "translator/engine/profile.h"
#include "translator/engine/stacks.h"
#include "translator/engine/syscalls.h"
#include "translator/region/regions.h"

#include <linux/sched.h>

#define THREAD_SIZE (sizeof(struct thread) + PROFILE_COUNTERS_SIZE)

__thread struct thread *own_thread, *translator_held;

static bool profiling;

static bool open_up(struct thread *thread)
{
	return sys(SYS_mprotect, thread, profiling ? THREAD_SIZE : sizeof(*thread),
		   PROT_READ | PROT_WRITE) == 0;
}

bool threads_start_profiling(void)
{
	profiling = true;
	for (struct stack *stack = all_stacks; stack; stack = stack->next)
		if (stack->own_thread && !open_up(stack->own_thread))
			return false;
	return true;
}

struct thread *thread_create(struct stack *stack)
{
	if (!stack->own_thread)
		stack->own_thread = memory_map(THREAD_SIZE, PROT_NONE);
	if (!stack->own_thread || !open_up(stack->own_thread))
		return NULL;
	stack_attach(stack, stack->own_thread);
	/* Handlers run natively here, and must not run on the engine's stack or under its lock. */
	stack->thread->shielded = true;
	return stack->thread;
}

static struct thread *current(void)
{
	return translator_held;
}

static enum syscall_outcome first_look(struct thread *thread)
{
	const struct context *context = &thread->context;

	if (!thread->running && !LOAD(thread->followed)) {
		translator_held = NULL;
		thread->inside = false;
		syscall_leave(thread, ESCAPE_NONE);
	}
	if (context_syscall(context) == SYS_rt_sigaction && context_argument(context, 1))
		faults_note_installed((int)context_argument(context, 0));
	return SYSCALL_UNHANDLED;
}

static struct thread *child_create(struct thread *parent, struct stack *stack, uint64_t flags)
{
	struct thread *child = thread_create(stack);

	if (child) {
		family_join(child, parent, flags);
		child->inside = child->followed != 0;
	}
	return child;
}

static bool child_start(struct thread *child, uint64_t flags)
{
	if (!(flags & CLONE_VM))
		own_thread = translator_held = NULL;
	if (!child->followed)
		return false;
	family_watch(child);
	own_thread = translator_held = child;
	translator_epoch = 1;
	return true;
}

const struct client region_client = {
	.current = current,
	.syscall = first_look,
	.child_create = child_create,
	.child_start = child_start,
	.thread_end = family_leave,
};
