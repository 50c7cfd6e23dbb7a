/*
 * Restartable sequences. The kernel cannot abort a critical section that runs from the cache, but
 * it does clear the thread's pointer to it. So each instruction of a section first checks that
 * pointer, and runs inside a section of the engine's own.
 */
#ifndef TRANSLATOR_ENGINE_RSEQ_H
#define TRANSLATOR_ENGINE_RSEQ_H

#include "translator/engine/builder.h"
#include "translator/engine/syscalls.h"

#include <linux/rseq.h>

struct section {
	uintptr_t start, end, abort;
};

/* These need the lock. */
/* Note any section that @instruction is about to enter. Return: false if there is no room. */
bool rseq_notice(const struct instruction *instruction, uintptr_t limit);
const struct section *rseq_section_at(uintptr_t pc);
void rseq_forget(uintptr_t start, uintptr_t end);
/* Return: a descriptor that is never freed, since the kernel may read it at any time; or NULL. */
struct rseq_cs *rseq_descriptor(void);

/* Have the thread's section abort, if it is in one. */
void rseq_interrupt(struct thread *thread);
enum syscall_outcome syscall_rseq(struct thread *thread);

#endif
