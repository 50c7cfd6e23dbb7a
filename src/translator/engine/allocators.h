/*
 * Whether the process's allocators can be seen. One that was stripped or inlined has no call to
 * count, so its counts would be too low. It is known by what it leaves in its file, or does.
 */
#ifndef TRANSLATOR_ENGINE_ALLOCATORS_H
#define TRANSLATOR_ENGINE_ALLOCATORS_H

#include "translator/engine/roles.h"

/* What one file holds. */
enum allocator_sign {
	SIGN_MALLOC = 1 << 0,
	SIGN_CALLOC = 1 << 1, /* it defines calloc(), or calls it */
	SIGN_JEMALLOC = 1 << 2,
	SIGN_JEMALLOC_NAMES = 1 << 3,
	SIGN_MIMALLOC = 1 << 4,
	SIGN_MIMALLOC_NAMES = 1 << 5,
	SIGN_RUST = 1 << 6,
	SIGN_GO = 1 << 7,
	SIGN_PYTHON = 1 << 8,
};

/* What is known of the process. None of it is ever taken back. */
enum allocator_finding {
	FOUND_MALLOC = 1 << 0,
	FOUND_HIDDEN = 1 << 1,
	FOUND_OWN_RUST = 1 << 2, /* a global allocator that may not be built on malloc() */
	FOUND_RUST_ON_MALLOC = 1 << 3,
};

extern HIDDEN unsigned allocator_findings;

unsigned signs_in_symbol(const char *name, enum role role, bool is_defined);
unsigned signs_in_constants(const char *bytes, size_t size);
/* Code has run from a file with @signs. */
void allocators_note_file(unsigned signs);

static inline void allocators_note(unsigned findings)
{
	if (findings & ~LOAD(allocator_findings))
		__atomic_fetch_or(&allocator_findings, findings, __ATOMIC_ACQ_REL);
}

static inline bool allocators_are_seen(unsigned findings)
{
	return findings & FOUND_MALLOC && !(findings & FOUND_HIDDEN) &&
	       (!(findings & FOUND_OWN_RUST) || findings & FOUND_RUST_ON_MALLOC);
}

#endif
