#include "translator/engine/allocators.h"

#include "translator/engine/text.h"

#define WORD sizeof(uint64_t)
#define FILTER_BITS 12

/*
 * Messages that stripping leaves. Each is at least 15 bytes long, and so holds an aligned word.
 * They are kept in capitals, or this library would be taken for an allocator itself.
 */
static const struct {
	char capitals[32];
	enum allocator_sign sign;
} messages[] = {
	{ "<JEMALLOC>: ERROR IN ", SIGN_JEMALLOC },
	{ "MIMALLOC: WARNING: ", SIGN_MIMALLOC },
	{ "RUN WITH `RUST_BACKTRACE=", SIGN_RUST },
};

unsigned allocator_findings;

/* Capitals and small letters differ only in the bits that this sets. */
static unsigned hash_of(const char *bytes)
{
	uint64_t word;

	__builtin_memcpy(&word, bytes, WORD);
	return (word | 0x2020202020202020) * 0x9e3779b97f4a7c15 >> (64 - FILTER_BITS);
}

/* The match must not be all in capitals. */
static bool starts_with(const char *bytes, size_t size, const char *capitals)
{
	bool differs = false;

	for (size_t i = 0; capitals[i]; i++) {
		if (i == size || (bytes[i] ^ capitals[i]) & ~0x20)
			return false;
		differs |= bytes[i] != capitals[i];
	}
	return differs;
}

/* A file may have many megabytes of constants, so most words cost only one look in a filter. */
unsigned signs_in_constants(const char *bytes, size_t size)
{
	bool filter[1 << FILTER_BITS] = { 0 };
	unsigned signs = 0;

	for (size_t i = 0; i < ARRAY_SIZE(messages); i++)
		for (size_t skipped = 0; skipped < WORD; skipped++)
			filter[hash_of(messages[i].capitals + skipped)] = true;
	for (size_t at = 0; at + WORD <= size; at += WORD) {
		if (__builtin_expect(!filter[hash_of(bytes + at)], 1))
			continue;
		for (size_t start = at - smaller(at, WORD - 1); start <= at; start++)
			for (size_t i = 0; i < ARRAY_SIZE(messages); i++)
				if (starts_with(bytes + start, size - start, messages[i].capitals))
					signs |= messages[i].sign;
	}
	return signs;
}

unsigned signs_in_symbol(const char *name, enum role role, bool is_defined)
{
	if (!role)
		return is_defined && text_equal(name, "PyObject_Malloc") ? SIGN_PYTHON : 0;
	const char *plain = name_without_prefixes(name);

	return (is_defined && role == ROLE_MALLOC ? SIGN_MALLOC : 0) |
	       (role == ROLE_CALLOC ? SIGN_CALLOC : 0) |
	       (role_allocates(role) && text_after(name, "mi_") ? SIGN_MIMALLOC_NAMES : 0) |
	       (text_after(plain, "mallocx") || text_after(plain, "malloc_default")
			? SIGN_JEMALLOC_NAMES
			: 0);
}

void allocators_note_file(unsigned signs)
{
	if (signs & SIGN_MALLOC)
		allocators_note(FOUND_MALLOC);
	/* Python's copy of mimalloc is one of its pools of objects, and mostly lies unused. */
	if (signs & SIGN_GO || (signs & SIGN_JEMALLOC && !(signs & SIGN_JEMALLOC_NAMES)) ||
	    (signs & SIGN_MIMALLOC && !(signs & (SIGN_MIMALLOC_NAMES | SIGN_PYTHON))))
		allocators_note(FOUND_HIDDEN);
	/* Rust's usual allocator needs calloc(). */
	if (signs & SIGN_RUST &&
	    !(signs & (SIGN_CALLOC | SIGN_JEMALLOC_NAMES | SIGN_MIMALLOC_NAMES)))
		allocators_note(FOUND_OWN_RUST);
}
