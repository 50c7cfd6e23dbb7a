/*
 * Restartable sequences. The kernel cannot abort a critical section that runs from the cache, but
 * it does clear the thread's pointer to it at each interruption. So the pointer is set as a section
 * starts, and tested wherever going on after an interruption could do harm. An access runs, with
 * its test, inside a small section of the engine's own.
 */
#ifndef TRANSLATOR_ENGINE_RSEQ_H
#define TRANSLATOR_ENGINE_RSEQ_H

#include "translator/engine/builder.h"
#include "translator/engine/syscalls.h"

#include <linux/rseq.h>

struct section {
	uintptr_t start, end, abort;
	uintptr_t guarded_from, tested_from; /* where accesses, and branches, begin to need that */
};

/* The word before its abort handler, which the kernel checks. */
static inline uint32_t section_signature(const struct section *section)
{
	typedef uint32_t word __attribute__((aligned(1), may_alias));

	return ((const word *)section->abort)[-1];
}

/* A section with no instructions, which the kernel clears like any other. */
extern HIDDEN const struct rseq_cs rseq_empty;

/* Call this each time that the thread leaves the cache, once the context has its pc. */
void rseq_dispatch(struct thread *thread);
/* Have the thread's section abort, if it is in one. */
void rseq_interrupt(struct thread *thread);
enum syscall_outcome syscall_rseq(struct thread *thread);

/* The rest need the lock, except that a signal handler may call the first. */
const struct section *rseq_section_at(uintptr_t pc);
bool rseq_is_used(void);
void rseq_forget(uintptr_t start, uintptr_t end);
/* Call this before decoding a trace, and the next for each of its instructions. */
void rseq_begin_trace(struct thread *thread);
/* Note any section that @instruction announces. Return: whether the trace must end with it. */
bool rseq_notice(const struct instruction *instruction);
/* Whether @instruction must be a block of its own, which first tests the pointer. */
bool rseq_protects(const struct instruction *instruction);
/* Emit the block that starts at @first. */
void rseq_emit_block(struct builder *builder, const struct instruction *first);

#endif
