/*
 * Regions: copies of the modules' code that has been translated. The program may patch it between
 * two regions, where the engine cannot see. All of these need the lock.
 */
#ifndef TRANSLATOR_ENGINE_ORIGINALS_H
#define TRANSLATOR_ENGINE_ORIGINALS_H

#include "translator/engine/sys.h"

#define LINE_WORDS 8

struct original {
	const uint64_t *line;
	uint64_t words[LINE_WORDS];
};

extern HIDDEN struct original *originals;
extern HIDDEN size_t original_count;

/* Return: false if there is no memory. */
bool originals_keep(uintptr_t start, uintptr_t end);
void originals_forget(uintptr_t start, uintptr_t end);
/* In the child of a fork, which may have been made during a change. */
void originals_abandon(void);

/* Inline, so that callers outside the engine get a copy that uses vector registers. */
static inline bool original_differs(const struct original *original)
{
	uint64_t difference = 0;

#pragma GCC unroll 8
	for (int i = 0; i < LINE_WORDS; i++)
		difference |= original->words[i] ^ original->line[i];
	return difference;
}

#endif
