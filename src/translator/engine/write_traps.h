/*
 * Comparing generated code at each entry is most of what a JIT compiler's output costs to count. So
 * in a run, a page of it that has been left alone for a while is made read-only, and translated
 * like any other. A write then faults: the engine gives the page back, and the program never knows.
 *
 * A fault kills a thread that has SIGSEGV blocked. So between its system calls, such a thread has
 * the signal blocked only in the engine's account.
 */
#ifndef TRANSLATOR_ENGINE_WRITE_TRAPS_H
#define TRANSLATOR_ENGINE_WRITE_TRAPS_H

#include "translator/engine/thread.h"

#include <signal.h>

/* A compiler's code at @pc is about to be translated with comparisons. Needs the lock. */
void traps_consider(uintptr_t pc);
/* Give back the pages in a range. Needs the lock. */
void traps_release(uintptr_t start, uintptr_t end);

bool traps_are_in_use(void);
/* The thread's signal mask may be about to change. */
void traps_review_mask(struct thread *thread);
/* Call one of these each time that the thread leaves the cache. */
void traps_before_call(struct thread *thread);
void traps_before_block(struct thread *thread);
/* Return: whether the fault was a write to a trapped page, which can now be tried again. */
bool traps_take_fault(const siginfo_t *info);
/* Give back every page for good, and block SIGSEGV if the thread believes that it has. */
void traps_stop(struct thread *thread);

#endif
