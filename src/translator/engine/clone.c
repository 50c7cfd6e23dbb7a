/* New threads and processes. Each starts in the engine, with a state and a stack of its own. */
#include "translator/engine/cache.h"
#include "translator/engine/isa.h"
#include "translator/engine/sandbox.h"
#include "translator/engine/stacks.h"
#include "translator/engine/syscalls.h"
#include "translator/engine/text.h"
#include "translator/engine/write_traps.h"

#include <linux/sched.h>

/* The child finds these here, since the parent may have moved on. */
#define CLONE_FLAGS(thread) ((thread)->spill[0])
#define PARENT_STACK(thread) ((thread)->spill[1])

static bool flags_of(const struct context *context, uint64_t *flags)
{
	const uint64_t *arguments = (const uint64_t *)context_argument(context, 0);

	switch (context_syscall(context)) {
#ifdef SYS_fork
	case SYS_fork:
		*flags = 0;
		return true;
	case SYS_vfork:
		*flags = CLONE_VM | CLONE_VFORK;
		return true;
#endif
	case SYS_clone:
		*flags = (uint32_t)context_argument(context, 0);
		return true;
	case SYS_clone3:
		if (!user_readable(arguments, sizeof(*arguments)))
			return false;
		*flags = arguments[0];
		return true;
	default:
		return false;
	}
}

static struct thread *create_child(struct thread *parent, uint64_t flags, enum escape *why)
{
	struct stack *stack = stack_take();
	struct thread *child = stack ? engine.client->child_create(parent, stack, flags) : NULL;

	if (!child) {
		*why = stack ? ESCAPE_TOO_MANY_THREADS : ESCAPE_NO_MEMORY;
		if (stack)
			stack_release(stack);
		return NULL;
	}
	stack->filter = parent->stack->filter;
	child->context = parent->context;
	context_set_result(&child->context, 0);
	child->deferred = parent->deferred;
	child->shielded = parent->shielded;
	child->signal.alternate_stack = parent->signal.alternate_stack;
	child->signal.alternate_stack_size = parent->signal.alternate_stack_size;
	if (!(flags & CLONE_VM) && parent->section != &parent->no_section)
		child->section = parent->section;
	child->signal.actions = parent->signal.actions;
	if (flags & CLONE_VM && !(flags & CLONE_SIGHAND))
		child->signal.actions =
			bytes_copy(stack->actions, parent->signal.actions, sizeof(stack->actions));
	traps_review_mask(child);
	CLONE_FLAGS(child) = flags;
	PARENT_STACK(child) = (uintptr_t)parent->stack;
	return child;
}

/* A forked child goes on with its parent's call stack, and so with the readers of that log. */
static void take_over_log(struct thread *child)
{
	struct stack *parent = (struct stack *)PARENT_STACK(child);
	struct log *log = parent->log;

	parent->log = child->stack->log;
	child->stack->log = log;
}

void clone_started(struct thread *child)
{
	uint64_t flags = CLONE_FLAGS(child);

	isa_bind_thread(child);
	if (flags & CLONE_VM) {
		/* The stack of a vfork child is its parent's to release. */
		if (!(flags & CLONE_VFORK))
			stack_claim(child->stack);
	} else {
		if (child->signal.actions != process_actions)
			bytes_copy(process_actions, child->signal.actions, sizeof(process_actions));
		child->signal.actions = process_actions;
		take_over_log(child);
		stacks_after_fork(child->stack);
		cache_after_fork(false);
		engine.lock = 0;
	}
	if (!engine.client->child_start(child, flags))
		engine_leave(child, ESCAPE_NONE);
	if (!(flags & CLONE_THREAD))
		signals_new_process(child->signal.actions, flags & CLONE_CLEAR_SIGHAND);
	/* A filter may allow a call only with the number of the process that installed it. */
	if (!sandbox_allows_thread(child))
		engine_leave(child, ESCAPE_FILTER);
	engine_resume(child);
}

enum syscall_outcome syscall_clone(struct thread *thread)
{
	enum escape why = ESCAPE_NONE;
	uint64_t flags;

	if (!flags_of(&thread->context, &flags))
		return SYSCALL_UNHANDLED;
	signals_block(thread);
	lock_take(&engine.lock);
	struct thread *child = create_child(thread, flags, &why);

	/* A forked child must get a cache that no other thread is changing. */
	if (!child || flags & CLONE_VM)
		lock_release(&engine.lock);
	if (!child)
		syscall_leave(thread, why);
	struct stack *stack = child->stack;
	long result = isa_clone(&thread->context, child);

	if (flags & CLONE_VM)
		lock_take(&engine.lock);
	if (sys_failed(result))
		engine.client->thread_end(child);
	if (sys_failed(result) || !(flags & CLONE_VM) || flags & CLONE_VFORK)
		stack_release(stack);
	lock_release(&engine.lock);
	return syscall_done(thread, result);
}
