/*
 * When a stack overflows, the kernel cannot run the engine's handler on it, and the count and the
 * core would be left as they were in the cache. So a command starts with an alternate signal stack
 * of the engine's, which is taken away before the program does anything that could notice it.
 */
#ifndef TRANSLATOR_ENGINE_SPARE_STACK_H
#define TRANSLATOR_ENGINE_SPARE_STACK_H

#include "translator/engine/thread.h"

/* Only the first call in a process does anything. */
void spare_stack_set_up(void);
/* The program is about to make the context's system call. */
void spare_stack_review(const struct context *context);

#endif
