#include "translator/engine/recover.h"

#include "translator/engine/builder.h"
#include "translator/engine/isa.h"
#include "translator/engine/sites.h"

static void pay(struct thread *thread, struct debt debt)
{
	counters_pay(&thread->counters, debt);
	if (debt.path)
		log_add_path(thread, &paths[debt.path]);
}

void recover_debt(struct thread *thread)
{
	pay(thread, thread->debt);
	thread->debt = (struct debt){ 0 };
}

void recover_before_syscall(struct thread *thread)
{
	thread->context.pc -= ISA_SYSCALL_SIZE;
	thread->counters.direct[TRANSLATOR_INSTRUCTIONS]--;
	thread->counters.direct[TRANSLATOR_SYSCALLS]--;
	if (thread->syscall_site) {
		thread->site_counts[thread->syscall_site]--;
		thread->site_counts[engine.sites->all[thread->syscall_site].previous]++;
	} else {
		log_notify(thread, LOG_SYSCALL_UNDONE, 0);
	}
}

/* A block's additions are made all at once, somewhere within it. Replace them with what ran. */
static void correct_counts(struct thread *thread, const struct block *block, struct mark mark)
{
	struct addition additions[MOST_ADDITIONS];
	size_t count = block_additions(block, additions);
	uint64_t repeats = 0;

	if (mark.done == block->count) {
		pay(thread, block_debt_after(block));
		return;
	}
	if (mark.added >= count && block_record(block) &&
	    block_record(block)->captures == CAPTURE_REPEATS)
		repeats = thread->log_cursor[-2].operand - thread->log_cursor[-1].operand;
	for (size_t i = smaller(mark.added, count); i--;)
		*(uint64_t *)((char *)thread + additions[i].offset) -= additions[i].amount;
	counters_pay(&thread->counters, block->debt);
	block_count_start(block, mark.done, thread->counters.direct);
	if (block->path) {
		struct path ran = paths_shortened(block, mark.done);

		log_add_path(thread, &ran);
	}
	if (repeats)
		log_notify(thread, LOG_REPEATS_CUT_SHORT, repeats);
}

void recover_before_block(struct thread *thread, const struct block *block)
{
	correct_counts(thread, block, (struct mark){ .added = MOST_ADDITIONS });
}

static struct mark mark_at(const struct block *block, uintptr_t code)
{
	const struct mark *mark = &chunk_of(block)->marks[block->first_mark];

	for (size_t offset = code - block_code(block); offset >= mark->size; mark++)
		offset -= mark->size;
	return *mark;
}

/* A stub's first jump may go straight to another block; the rest lead to the dispatcher. */
static bool recover_in_stub(struct thread *thread, struct chunk *chunk, struct context *interrupted)
{
	size_t offset = interrupted->pc - chunk_address(chunk->stubs);

	if (offset >= sizeof(chunk->stubs) || offset % ISA_STUB_SIZE >= ISA_STUB_JUMP_SIZE)
		return false;
	const struct exit *exit = &chunk->exits[offset / ISA_STUB_SIZE];

	if (exit->kind != EXIT_BRANCH)
		return false;
	interrupted->pc = exit->target;
	isa_recover(thread, interrupted, chunk->block_state, 0);
	pay(thread, exit->debt);
	return true;
}

static bool recover_in_cache(struct thread *thread, struct context *interrupted)
{
	for (uintptr_t code = interrupted->pc; code;) {
		struct chunk *chunk = chunk_running(code);
		const struct block *block = chunk ? chunk_block_at(chunk, code) : NULL;

		interrupted->pc = code;
		if (!block)
			return chunk && recover_in_stub(thread, chunk, interrupted);
		struct mark mark = mark_at(block, code);

		interrupted->pc = block_pc(block, mark.done);
		code = isa_recover(thread, interrupted, mark.state, code);
		if (!code)
			correct_counts(thread, block, mark);
	}
	return true;
}

static void recover_in_window(struct thread *thread, struct context *interrupted)
{
	const char *code = (const char *)interrupted->pc;

	if (code == isa_syscall_done)
		context_set_result(&thread->context, context_result(interrupted));
	else if (code < isa_syscall_done && thread->destination == (uintptr_t)isa_syscall)
		recover_before_syscall(thread);
	recover_debt(thread);
	*interrupted = thread->context;
}

/* The engine lets go of what it cannot translate. If that faults at once, nothing was missed. */
static bool has_just_left(const struct thread *thread, const struct context *interrupted)
{
	for (size_t i = 0; i < ARRAY_SIZE(interrupted->registers); i++)
		if (interrupted->registers[i] != thread->context.registers[i])
			return false;
	return thread->native && thread->escape && interrupted->pc == thread->context.pc;
}

bool recover(struct thread *thread, struct context *interrupted)
{
	uintptr_t code = interrupted->pc;

	if (code >= (uintptr_t)isa_window_start && code < (uintptr_t)isa_window_end)
		recover_in_window(thread, interrupted);
	else if (!has_just_left(thread, interrupted) && !recover_in_cache(thread, interrupted))
		return false;
	thread->debt = (struct debt){ 0 };
	thread->native = false;
	thread->escape = ESCAPE_NONE;
	return true;
}
