/* The functions that the engine knows by name. */
#ifndef TRANSLATOR_ENGINE_ROLES_H
#define TRANSLATOR_ENGINE_ROLES_H

#include "translator/engine/sys.h"

enum role {
	ROLE_NONE,
	ROLE_MALLOC,
	ROLE_CALLOC,
	ROLE_MEMALIGN,
	ROLE_POSIX_MEMALIGN,
	ROLE_REALLOC,
	ROLE_REALLOCARRAY,
	ROLE_STRDUP,
	ROLE_STRNDUP,
	ROLE_RUST_ALLOC,
	ROLE_RUST_REALLOC,
	ROLE_FREE,
	ROLE_FREE_HEAP,	   /* frees blocks without naming them */
	ROLE_HOUSEKEEPING, /* allocates only for the allocator's own use */
	/* Allocates, but cannot be counted: a slow path, or one that works its size out itself. */
	ROLE_INNER,
	ROLE_THROW, /* an allocator that throws an exception never returns */
	ROLES,
	/* Added to any of those: it takes a heap first, and then that role's arguments. */
	ROLE_WITH_HEAP = 0x80,
};

/* Which of a function's arguments is what, counting from 1; 0 if it has no such argument. */
static const struct allocator {
	uint8_t size, count, old, result;
	uint8_t text; /* a string to copy; @size then limits its length */
} allocators[ROLES] = {
	[ROLE_MALLOC] = { .size = 1 },
	[ROLE_CALLOC] = { .count = 1, .size = 2 },
	[ROLE_MEMALIGN] = { .size = 2 },
	[ROLE_POSIX_MEMALIGN] = { .result = 1, .size = 3 },
	[ROLE_REALLOC] = { .old = 1, .size = 2 },
	[ROLE_REALLOCARRAY] = { .old = 1, .count = 2, .size = 3 },
	[ROLE_STRDUP] = { .text = 1 },
	[ROLE_STRNDUP] = { .text = 1, .size = 2 },
	[ROLE_RUST_ALLOC] = { .size = 1 },
	[ROLE_RUST_REALLOC] = { .old = 1, .size = 4 },
	[ROLE_FREE] = { .old = 1 },
};

static inline bool role_is_allocator(enum role role)
{
	return role != ROLE_NONE;
}

static inline bool role_allocates(enum role role)
{
	return allocators[role & ~ROLE_WITH_HEAP].size || allocators[role & ~ROLE_WITH_HEAP].text;
}

/* Such a call must be read from the log at once, while its string is still there. */
static inline bool role_copies_text(enum role role)
{
	return allocators[role & ~ROLE_WITH_HEAP].text;
}

enum role role_of_symbol(const char *name);
/* Return: @name without what jemalloc, tcmalloc and glibc put before the usual names. */
const char *name_without_prefixes(const char *name);

#endif
