/* Regions' answers to the engine. */
#include "translator/engine/profile.h"
#include "translator/engine/stacks.h"
#include "translator/engine/syscalls.h"
#include "translator/region/regions.h"

#include <linux/sched.h>

#define THREAD_SIZE (sizeof(struct thread) + PROFILE_COUNTERS_SIZE)

__thread struct thread *own_thread, *translator_held;
struct family families[MOST_FAMILIES];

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

	if (child && flags & CLONE_THREAD && flags & CLONE_SETTLS) {
		child->followed = parent->following | parent->followed;
		child->inside = true;
		counters_total(&child->counters, child->at_birth);
	}
	return child;
}

static bool child_start(struct thread *child, uint64_t flags)
{
	if (!(flags & CLONE_VM))
		own_thread = translator_held = NULL;
	if (!child->followed)
		return false;
	own_thread = translator_held = child;
	translator_epoch = 1;
	return true;
}

static void thread_end(struct thread *thread)
{
	uint64_t now[TRANSLATOR_EVENT_COUNT];

	counters_total(&thread->counters, now);
	for (int i = 0; i < MOST_FAMILIES; i++) {
		if (!(thread->followed >> i & 1))
			continue;
		counts_add_change(families[i].counts, now, thread->at_birth);
		if (thread->losses)
			families[i].escape = ESCAPE_LEFT_REGION;
	}
	thread->followed = 0;
}

const struct client region_client = {
	.current = current,
	.syscall = first_look,
	.child_create = child_create,
	.child_start = child_start,
	.thread_end = thread_end,
};
