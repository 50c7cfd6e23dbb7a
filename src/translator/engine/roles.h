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
	ROLE_RUST_REALLOC,
	ROLE_FREE,
	ROLE_THROW,	 /* an allocator that throws an exception never returns */
	ALLOCATOR_ROLES, /* those above, apart from the first, concern the heap */
};

/* Which of a function's arguments is what, counting from 1; 0 if it has no such argument. */
static const struct allocator {
	uint8_t size, count, old, result;
} allocators[ALLOCATOR_ROLES] = {
	[ROLE_MALLOC] = { .size = 1 },
	[ROLE_CALLOC] = { .count = 1, .size = 2 },
	[ROLE_MEMALIGN] = { .size = 2 },
	[ROLE_POSIX_MEMALIGN] = { .result = 1, .size = 3 },
	[ROLE_REALLOC] = { .old = 1, .size = 2 },
	[ROLE_REALLOCARRAY] = { .old = 1, .count = 2, .size = 3 },
	[ROLE_RUST_REALLOC] = { .old = 1, .size = 4 },
	[ROLE_FREE] = { .old = 1 },
};

static inline bool role_is_allocator(enum role role)
{
	return role && role < ALLOCATOR_ROLES;
}

enum role role_of_symbol(const char *name);

#endif
