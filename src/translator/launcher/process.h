/* The launcher: a process that loads a program into itself, and runs all of it translated. */
#ifndef TRANSLATOR_LAUNCHER_PROCESS_H
#define TRANSLATOR_LAUNCHER_PROCESS_H

#include "translator/engine/engine.h"
#include "translator/engine/ledger.h"

struct process {
	struct ledger *ledger;
	uint32_t space; /* see struct ledger_slot */
	uintptr_t vdso_start, vdso_end;
};

extern struct process process;
extern const struct client run_client;

static inline void note_variation(enum steady_variation variation)
{
	ledger_note_seen(process.ledger, variation);
}

/* Whether the run has turns, and a clock and a machine of its own. */
static inline bool takes_turns(void)
{
	return process.ledger->schedule_at;
}

/* Return: the number by which spans know @thread. No other thread of the run ever has it. */
static inline uint64_t span_owner_of(const struct thread *thread)
{
	return thread->life * LEDGER_SLOTS + ledger_slot_of(process.ledger, thread);
}

/* exec_calls.c: exec, and what one process of the run does to another. */
enum syscall_outcome syscall_exec(struct thread *thread);

/* limit_calls.c: the program's limits on memory. */
enum syscall_outcome syscall_limits(struct thread *thread);

/* own_files.c: count the launcher's program and libraries among the engine's memory. */
void own_files_adopt(void);

/* code_writes.c: calls that may lead to a change of read-only code. */
void note_code_writes(struct thread *thread);

/* layout.c: the program's heap, and in a stable run all its addresses. */
void layout_set_heap(uintptr_t start);
/* Return: a free range for a stable run, below those before it; or 0 to let the kernel choose. */
uintptr_t layout_next(size_t size);
enum syscall_outcome syscall_layout(struct thread *thread);

/* chance.c: clocks and random bytes. */
uint64_t chance_seed(const struct translator_request *request);
uint64_t chance_next(struct thread *thread);
void chance_fill(struct thread *thread, void *bytes, size_t size);
enum syscall_outcome syscall_chance(struct thread *thread);

/* nested.c: the regions of a program that itself uses the library. */
void nested_inherit(struct thread *child, const struct thread *parent);
void nested_marker(struct thread *thread, int marker);
void nested_handler_entered(struct thread *thread, const void *frame);
void nested_handler_returned(struct thread *thread, const void *frame);

/* instruments.c. The first is for a program's first thread, before any of its code is mapped. */
void instruments_start(struct thread *thread);
void instruments_add_thread(struct thread *child, struct thread *parent, bool is_process);
void instruments_after_fork(struct thread *child);
void instruments_assume_pages_touched(void);
void instruments_marker(struct thread *thread, int marker);
void instruments_mark_span(uint64_t owner, int marker, uint64_t argument);
/* Return: those of all the run's threads. */
uint64_t instructions_so_far(void);

#endif
