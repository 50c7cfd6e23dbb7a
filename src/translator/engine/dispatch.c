/* What happens each time a thread leaves the code cache. */
#include "translator/engine/cache.h"
#include "translator/engine/engine.h"
#include "translator/engine/isa.h"
#include "translator/engine/last_records.h"
#include "translator/engine/log.h"
#include "translator/engine/own_stores.h"
#include "translator/engine/recover.h"
#include "translator/engine/rseq.h"
#include "translator/engine/signals.h"
#include "translator/engine/syscalls.h"
#include "translator/engine/translate.h"
#include "translator/engine/write_traps.h"

struct engine engine = { .events = ISA_FREE_EVENTS };

void engine_add_events(unsigned events)
{
	if (!(events & ~engine.events))
		return;
	engine.events |= events;
	cache_flush();
}

void engine_resume(struct thread *thread)
{
	thread->destination = (uintptr_t)isa_lookup;
	isa_enter(thread);
}

void engine_let_go(struct thread *thread, enum escape why)
{
	traps_stop(thread);
	thread_reveal_tid(thread);
	thread->escape = why;
	thread->native = true;
	thread->epoch = 0;
}

void engine_give_up(struct thread *thread, enum escape why)
{
	traps_stop(thread);
	lock_take(&engine.lock);
	if (!engine.given_up) {
		STORE(engine.given_up, why);
		cache_invalidate(SMALLEST_PAGE, UINTPTR_MAX);
	}
	lock_release(&engine.lock);
	signals_release_all(thread->signal.actions);
}

void engine_leave(struct thread *thread, enum escape why)
{
	if (why == ESCAPE_NO_MEMORY && !memory_is_allowed())
		why = ESCAPE_FILTER;
	/* A native thread could change code or handlers unseen. A bad instruction may only fault.
	 */
	if (!engine.regions && why != ESCAPE_INSTRUCTION)
		engine_give_up(thread, why);
	else if (why == ESCAPE_THREAD_REGISTER)
		signals_release_all(thread->signal.actions);
	recover_debt(thread);
	log_flush(thread);
	engine_let_go(thread, why);
	thread->destination = thread->context.pc;
	isa_enter(thread);
}

/* Find or make the block for the context's pc, and spare the next thread this detour. */
static NORETURN void run_block(struct thread *thread, struct exit *exit)
{
	uintptr_t pc = thread->context.pc;

	traps_before_block(thread);
	if (engine.client->before_translating)
		engine.client->before_translating(thread);
	lock_take(&engine.lock);
	if (exit && exit->kind == EXIT_STALE)
		cache_invalidate(pc, pc + 1);
	if (exit && exit->kind == EXIT_NEAR_STORE)
		own_stores_note_near(pc);
	enum escape why = engine.given_up;
	struct block *block = cache_find(pc, thread->debt, !exit);

	if (!block && !why)
		block = translate(thread, !exit, &why);
	if (block) {
		if (!exit)
			cache_list_pad(block);
		else if (exit->kind == EXIT_BRANCH)
			cache_link(exit, block);
		isa_aim_at(thread, chunk_of(block), block_entry(block));
		thread->epoch = cache_epoch;
	}
	/* The kernel may not count a switch during one of our system calls as an interruption. */
	if (rseq_section_at(pc))
		rseq_interrupt(thread);
	lock_release(&engine.lock);
	if (!block)
		engine_leave(thread, why);
	isa_enter(thread);
}

/* Nothing of the block has run yet, so the context is good for a signal on the way back. */
static NORETURN void call_out(struct thread *thread, const struct exit *exit)
{
	const struct chunk *chunk = chunk_of(exit);

	log_watch(thread);
	isa_aim_at(thread, chunk, chunk_address(chunk->code + exit->branch) + ISA_CALL_OUT_SIZE);
	isa_enter(thread);
}

void engine_dispatch(struct thread *thread)
{
	struct exit *exit = thread->exit;

	signals_note_dispatch(thread);
	if (exit)
		thread->context.pc = exit->target;
	rseq_dispatch(thread);
	thread->debt = (struct debt){ 0 };
	if (!engine.regions)
		thread->escape = ESCAPE_NONE; /* an exec that was let go has failed */
	if (LOAD(thread->must_stop) &&
	    (!exit || (exit->kind == EXIT_LOG_FULL && !exit->debt.instructions)))
		last_records_give(thread);
	if (!exit && engine.counts_down && thread->run.countdown <= 0)
		engine.client->counted_out(thread);
	if (!exit)
		run_block(thread, NULL);
	thread->debt = exit->debt;
	switch (exit->kind) {
	case EXIT_BRANCH:
	case EXIT_STALE:
	case EXIT_NEAR_STORE:
		run_block(thread, exit);
	case EXIT_LOG_FULL:
		if (!log_make_room(thread))
			engine_leave(thread, ESCAPE_NO_MEMORY);
		run_block(thread, exit);
	case EXIT_CALL_OUT:
		call_out(thread, exit);
	case EXIT_SYSCALL:
		syscall_dispatch(thread);
	case EXIT_ABORTED:
		thread->debt = (struct debt){ 0 };
		recover_before_block(thread, exit_block(exit));
		break;
	case EXIT_COUNTED_OUT:
		recover_debt(thread);
		engine.client->counted_out(thread);
		break;
	case EXIT_EMULATED:
		isa_emulate(thread);
		break;
	default:
		if (engine.client->marker)
			engine.client->marker(thread, exit->kind - EXIT_MARKER);
	}
	engine_resume(thread);
}
