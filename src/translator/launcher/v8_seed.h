/* Fixes the hash seed of V8 in a run that takes turns. */
#ifndef TRANSLATOR_LAUNCHER_V8_SEED_H
#define TRANSLATOR_LAUNCHER_V8_SEED_H

#include "translator/engine/thread.h"

#define V8_SEED_HOOK 255 /* beyond those of any harness */

/* Return: whether the function @symbol, which is at @pc, needs that hook. */
bool v8_seed_hooks(const char *symbol, uintptr_t pc);
/* Return: whether the thread is at the hook. It goes on from there in either case. */
bool v8_seed_dispatch(struct thread *thread);

#endif
