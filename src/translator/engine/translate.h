/* Turning the program's code into a trace in the cache. */
#ifndef TRANSLATOR_ENGINE_TRANSLATE_H
#define TRANSLATOR_ENGINE_TRANSLATE_H

#include "translator/engine/chunks.h"

/*
 * Translate from @context's pc, under the lock. With @pad, indirect branches can land there.
 * Return: the first block, or NULL with the reason in @why.
 */
struct block *translate(const struct context *context, struct debt debt, bool pad,
			enum escape *why);

#endif
