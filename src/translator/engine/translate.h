/* Turning the program's code into a trace in the cache. */
#ifndef TRANSLATOR_ENGINE_TRANSLATE_H
#define TRANSLATOR_ENGINE_TRANSLATE_H

#include "translator/engine/chunks.h"

/*
 * Translate from the thread's pc, under the lock. With @pad, indirect branches can land there.
 * Return: the first block, or NULL with the reason in @why.
 */
struct block *translate(struct thread *thread, bool pad, enum escape *why);

#endif
