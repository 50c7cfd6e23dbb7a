/* Regions' answers to the engine. */
#include "translator/engine/areas.h"
#include "translator/engine/maps.h"
#include "translator/engine/stacks.h"
#include "translator/engine/syscalls.h"
#include "translator/instruments/profiler.h"
#include "translator/region/regions.h"

#include <linux/sched.h>

__thread struct thread *own_thread, *translator_held;

struct thread *thread_create(struct stack *stack)
{
	if (!stack->own_thread)
		stack->own_thread = memory_allocate(sizeof(struct thread));
	if (!stack->own_thread)
		return NULL;
	stack_attach(stack, stack->own_thread);
	profilers_forget(stack->thread);
	/* Handlers run natively here, and must not run on the engine's stack or under its lock. */
	stack->thread->shielded = true;
	return stack->thread;
}

static struct thread *current(void)
{
	return translator_held;
}

/* Return: whether the thread is to go on natively, as no region counts it any more. */
static bool dismiss_if_idle(struct thread *thread)
{
	STORE(thread->recalled, false);
	if (thread->region.running || LOAD(thread->region.followed))
		return false;
	translator_held = NULL;
	translator_epoch += translator_epoch & 1;
	thread->inside = false;
	return true;
}

static void before_translating(struct thread *thread)
{
	if (dismiss_if_idle(thread))
		engine_leave(thread, ESCAPE_NONE);
}

/* In /proc/self/mem, which may have been opened long ago, a file offset is an address. */
static void note_file_offset(int fd, uintptr_t offset)
{
	lock_take(&engine.lock);
	const struct area *area = areas_known(offset);

	if (area && area->module_end && is_file_of_proc(fd))
		areas_forget(area->module_start, area->module_end);
	lock_release(&engine.lock);
}

static enum syscall_outcome first_look(struct thread *thread)
{
	const struct context *context = &thread->context;
	long number = context_syscall(context);

	if (dismiss_if_idle(thread))
		syscall_leave(thread, ESCAPE_NONE);
	if (number == SYS_lseek || number == SYS_pwrite64 || number == SYS_pwritev ||
	    number == SYS_pwritev2)
		note_file_offset((int)context_argument(context, 0),
				 context_argument(context, number == SYS_lseek ? 1 : 3));
	if (number == SYS_rt_sigaction && context_argument(context, 1))
		faults_note_installed((int)context_argument(context, 0));
	return SYSCALL_UNHANDLED;
}

static struct thread *child_create(struct thread *parent, struct stack *stack, uint64_t flags)
{
	struct thread *child = thread_create(stack);

	if (child) {
		family_join(child, parent, flags);
		child->inside = child->region.followed != 0;
		if (child->region.followed) {
			faults_hold_for_members(true);
			profilers_inherit(child, parent);
		}
	}
	return child;
}

static bool child_start(struct thread *child, uint64_t flags)
{
	if (!(flags & CLONE_VM))
		own_thread = translator_held = NULL;
	if (!child->region.followed)
		return false;
	family_watch(child);
	own_thread = translator_held = child;
	translator_epoch = 1;
	return true;
}

void thread_end(struct thread *thread)
{
	family_leave(thread);
	if (thread->region.running)
		faults_drop();
	thread->region.running = 0;
}

const struct client region_client = {
	.current = current,
	.syscall = first_look,
	.child_create = child_create,
	.child_start = child_start,
	.thread_end = thread_end,
	.before_translating = before_translating,
};
