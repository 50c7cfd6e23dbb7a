/*
 * A path such as "$PWD/app" leads to the user's checkout from both copies, and so would compare a
 * program with itself. These calls make it lead into a copy.
 */
#ifndef CLI_ANALYSIS_RELOCATE_H
#define CLI_ANALYSIS_RELOCATE_H

#include "analysis/versions.h"

/* Return: @text with every path into the checkout changed, to free(). */
char *relocate_all(const struct versions *versions, enum version version, const char *text);
/*
 * The same for each of @words, which ends with NULL, once both copies are built. A path stays as it
 * is unless both copies have its file, so an ignored input is still found. With @is_command, one
 * copy is enough for the first word. Return: a list to release with relocate_free().
 */
char **relocate_words(const struct versions *versions, enum version version, char *const words[],
		      bool is_command);
void relocate_free(char **words);

/*
 * Other ways back, such as a package that pip installed with -e, can only be noticed. Watch the
 * checkout's changed files. Return: a descriptor for the next call.
 */
int relocate_watch(const struct versions *versions);
/* End the watch. Return: whether any process opened one of those files. */
bool relocate_was_bypassed(int watch);

#endif
