/*
 * Regions: copies of the modules' code that has been translated. Native code may patch it where the
 * engine cannot see, between two regions or on another thread. All of these need the lock.
 */
#ifndef TRANSLATOR_ENGINE_ORIGINALS_H
#define TRANSLATOR_ENGINE_ORIGINALS_H

#include "translator/engine/sys.h"

#define LINE_WORDS 8

/* The copied lines of one page. */
struct original {
	uintptr_t page;
	uint64_t lines; /* a bit for each */
	uint64_t words[SMALLEST_PAGE / sizeof(uint64_t)];
};

extern HIDDEN struct original *originals;
extern HIDDEN size_t original_count;

/* Return: false if the code is writable, and so must verify itself, or if there is no memory. */
bool originals_keep(uintptr_t start, uintptr_t end);
void originals_forget(uintptr_t start, uintptr_t end);
/* In the child of a fork, which may have been made during a change. */
void originals_abandon(void);

bool page_is_writable(uintptr_t page);

/* Inline, so that callers outside the engine get a copy that uses vector registers. */
static inline bool original_differs(const struct original *original)
{
	const uint64_t *now = (const uint64_t *)original->page;
	uint64_t difference = 0;

	for (uint64_t lines = original->lines; lines; lines &= lines - 1) {
		size_t first = (size_t)__builtin_ctzll(lines) * LINE_WORDS;

#pragma GCC unroll 8
		for (size_t i = first; i < first + LINE_WORDS; i++)
			difference |= original->words[i] ^ now[i];
	}
	return difference;
}

#endif
