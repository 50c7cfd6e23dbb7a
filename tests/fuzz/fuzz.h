/* Seeded random input. FUZZ_SEED and FUZZ_ROUNDS choose another or a longer run. */
#ifndef FUZZ_FUZZ_H
#define FUZZ_FUZZ_H

#include <stdlib.h>
#include <string.h>

#include "hardware/testing.h"

#define FUZZ_TEXT_SIZE 1024
#define PICK(array) ((array)[fuzz_below(LENGTH(array))])

static inline long fuzz_setting(const char *name, long fallback)
{
	const char *text = getenv(name);

	return text ? strtol(text, NULL, 10) : fallback;
}

/* Seed the generator. Return: how many rounds to run. */
static inline long fuzz_start(long rounds)
{
	srand48(fuzz_setting("FUZZ_SEED", 1));
	return fuzz_setting("FUZZ_ROUNDS", rounds);
}

static inline int fuzz_below(size_t limit)
{
	return (int)((size_t)lrand48() % limit);
}

static inline void fuzz_append(char text[FUZZ_TEXT_SIZE], const char *more)
{
	strncat(text, more, FUZZ_TEXT_SIZE - 1 - strlen(text));
}

/* Return: a few @pieces, some repeated and some bytes changed, in a block of just that size. */
static inline char *fuzz_jumble(const char *const *pieces, size_t count)
{
	char text[FUZZ_TEXT_SIZE] = "";

	for (int left = fuzz_below(10); left > 0; left--) {
		const char *piece = pieces[fuzz_below(count)];

		for (int times = fuzz_below(40) ? 1 : fuzz_below(300); times > 0; times--)
			fuzz_append(text, piece);
	}
	if (*text && !fuzz_below(4))
		text[fuzz_below(strlen(text))] = (char)fuzz_below(256);
	return strdup(text);
}

#endif
