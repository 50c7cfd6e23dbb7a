/* Finding the program's own state, and its exact counts, at an arbitrary point in the cache. */
#ifndef TRANSLATOR_ENGINE_RECOVER_H
#define TRANSLATOR_ENGINE_RECOVER_H

#include "translator/engine/chunks.h"

/*
 * Turn the registers of an @interrupted thread into the program's, and correct the counters.
 * Return: false, with nothing changed, if the thread is in the engine or in native code.
 */
bool recover(struct thread *thread, struct context *interrupted);
/* Count what the thread owes, since it will not reach the block that was to count it. */
void recover_debt(struct thread *thread);
/* Step the context back over the system call that it was about to make, and take back its count. */
void recover_before_syscall(struct thread *thread);
/* Take back the counts of a block that did not run. */
void recover_before_block(struct thread *thread, const struct block *block);

#endif
