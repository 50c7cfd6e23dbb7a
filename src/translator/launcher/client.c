/* A run's answers to the engine. */
#include "translator/engine/family.h"
#include "translator/engine/isa.h"
#include "translator/engine/stacks.h"
#include "translator/engine/text.h"
#include "translator/launcher/exe_link.h"
#include "translator/launcher/google_benchmark.h"
#include "translator/launcher/process.h"
#include "translator/launcher/sharing.h"
#include "translator/launcher/v8_seed.h"
#include "translator/markers.h"
#include "translator/turns/turns.h"

#include <linux/sched.h>

struct process process;

static enum syscall_outcome first_look(struct thread *thread)
{
	note_code_writes(thread);
	return turns_syscall(thread) || syscall_exec(thread) || syscall_exe_link(thread) ||
			       syscall_sharing(thread) || syscall_layout(thread) ||
			       syscall_limits(thread) || syscall_chance(thread) ||
			       turns_syscall_last(thread)
		       ? SYSCALL_DONE
		       : SYSCALL_UNHANDLED;
}

static struct thread *child_create(struct thread *parent, struct stack *stack, uint64_t flags)
{
	struct thread *child = ledger_take(process.ledger, process.space);

	if (!child)
		return NULL;
	stack_attach(stack, child);
	text_copy(child->run.program, parent->run.program, sizeof(child->run.program));
	family_join(child, parent, flags);
	/* A forked child goes on inside whatever uncounted call or handler its parent was in. */
	if (!(flags & CLONE_VM))
		nested_inherit(child, parent);
	else
		instruments_add_thread(child, parent, !(flags & CLONE_THREAD));
	child->run.borrows_memory = flags & CLONE_VM && !(flags & CLONE_THREAD);
	child->run.random = chance_next(parent);
	turns_create_child(child, parent, flags);
	note_variation(flags & CLONE_THREAD ? STEADY_SAW_THREADS : STEADY_SAW_CHILDREN);
	return child;
}

static bool child_start(struct thread *child, uint64_t flags)
{
	uint32_t space = process.space;

	/* In a new PID namespace getppid() gives 0. If the call is refused, assume the same. */
	if (!(flags & CLONE_THREAD) && sys(SYS_getppid) <= 0)
		space = 1 + FETCH_ADD(process.ledger->space_count, 1);
	ledger_claim(process.ledger, child, space);
	turns_start_child(child, flags, space);
	if (!(flags & CLONE_VM)) {
		process.space = space;
		instruments_after_fork(child);
	}
	ledger_begin_row(process.ledger, child);
	return true;
}

static void thread_end(struct thread *thread)
{
	turns_end_thread(thread);
	family_leave(thread);
	ledger_release(process.ledger, thread);
}

static void before_translating(struct thread *thread)
{
	if (!v8_seed_dispatch(thread) && google_benchmark_dispatch(thread))
		engine_resume(thread);
	if (thread->context.pc >= process.vdso_start && thread->context.pc < process.vdso_end)
		note_variation(STEADY_SAW_CLOCKS);
}

static void doubted(struct thread *thread, enum escape why)
{
	ledger_note_escape(process.ledger, thread, why);
}

static void handler_entered(struct thread *thread, const void *frame)
{
	note_variation(STEADY_SAW_SIGNALS);
	turns_handler_entered(thread, (int)context_argument(&thread->context, 0));
	nested_handler_entered(thread, frame);
}

static void marker(struct thread *thread, int number)
{
	if (number < TRANSLATOR_MARKER_BEGIN)
		nested_marker(thread, number);
	else
		instruments_marker(thread, number);
}

const struct client run_client = {
	.current = isa_bound_thread,
	.syscall = first_look,
	.child_create = child_create,
	.child_start = child_start,
	.thread_end = thread_end,
	.before_translating = before_translating,
	.doubted = doubted,
	.marker = marker,
	.handler_entered = handler_entered,
	.handler_returned = nested_handler_returned,
	.counted_out = turns_count_out,
	.paused = turns_pause,
	.read_counter = turns_read_counter,
	.cpu_of = turns_cpu_of,
};
