/* What the rest of this library needs of profiles and their rows. */
#ifndef TOOLS_PROFILE_PROFILE_H
#define TOOLS_PROFILE_PROFILE_H

#include <steadycount/profile.h>

/* Comparators for qsort(): by name, object, file and line; and costliest first, then likewise. */
int row_by_place(const void *left, const void *right);
int row_by_cost(const void *left, const void *right);

/* Sort by place, adding up equal places and dropping zeros. Return: how many rows are left. */
size_t rows_merge(struct steady_profile_row *rows, size_t count);

/* If a C library ran, describe it in @text. */
bool profile_describe_libc(const struct steady_profile *profile, char *text, size_t size);

#endif
