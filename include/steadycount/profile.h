/* Exact profiles: where a set's instructions ran, by function or by line. Link steadycount-test. */
#ifndef STEADYCOUNT_PROFILE_H
#define STEADYCOUNT_PROFILE_H

#include <stdio.h>
#include <steadycount.h>

#ifdef __cplusplus
extern "C" {
#endif

enum steady_profile_by {
	STEADY_BY_FUNCTION,
	STEADY_BY_LINE,
};

/* The self cost of a function, or of one of its source lines. */
struct steady_profile_row {
	const char *name;   /* demangled; "OBJECT+0xSTART" for a function with no symbol */
	const char *object; /* a file's path, "[vdso]", "[generated]" or "[unattributed]" */
	const char *file;   /* NULL by function, or without debug information */
	unsigned line;	    /* 0 when @file is NULL */
	uint64_t instructions;
};

/* Counts by address. Names are looked up when rows are first asked for, never over a network. */
struct steady_profile;

/*
 * Copy the profile of @set, which is stopped and was opened with the profile option.
 * Return: a profile to release with steady_profile_free(), or NULL.
 */
STEADY_API struct steady_profile *steady_profile_of(struct steady_set *set,
						    struct steady_error *error);
/* Return: an empty profile, or NULL for lack of memory. */
STEADY_API struct steady_profile *steady_profile_new(void);
STEADY_API void steady_profile_free(struct steady_profile *profile);

/* Add @count instructions at a file offset in @object. Return: 0 or a negative errno value. */
STEADY_API int steady_profile_add(struct steady_profile *profile, const char *object,
				  uint64_t offset, uint64_t count);
STEADY_API uint64_t steady_profile_total(const struct steady_profile *profile);

/*
 * Store the rows, costliest first. They add up to the total, and last until the profile is added
 * to or freed. Return: 0 or a negative errno value.
 */
STEADY_API int steady_profile_rows(struct steady_profile *profile, enum steady_profile_by by,
				   const struct steady_profile_row **rows, size_t *count);

/*
 * Write a file for KCachegrind and callgrind_annotate. @command, which may be NULL, is its title.
 * Return: 0 or a negative errno value.
 */
STEADY_API int steady_profile_write_callgrind(struct steady_profile *profile, const char *command,
					      FILE *stream);

#ifdef __cplusplus
}
#endif
#endif
