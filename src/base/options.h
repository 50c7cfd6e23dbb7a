/* Structures of options that begin with their size, and so may come from another release. */
#ifndef BASE_OPTIONS_H
#define BASE_OPTIONS_H

#include <steadycount.h>

/*
 * Copy @given, which may be NULL, over the zeroed @own, of which this release knows @known bytes.
 * @type names the structure. Return: 0, or -EINVAL with the cause "bad-options".
 */
int options_copy(void *own, size_t known, const void *given, const char *type,
		 struct steady_error *error);

#endif
