/* How far apart two spellings are, to suggest a name in place of a mistyped one. */
#ifndef BASE_SPELLING_H
#define BASE_SPELLING_H

#include <stddef.h>

#define SPELLING_LENGTH 255 /* later bytes of a name are not compared */

/*
 * Return: the least number of insertions, deletions, replacements and swaps of neighbours that turn
 * @a into @b. Letter case makes no difference, nor does the choice of separator between words.
 */
size_t edit_distance(const char *a, const char *b);

#endif
