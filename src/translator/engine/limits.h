/*
 * The program's limits on memory (RLIMIT_AS and RLIMIT_DATA). The kernel's are raised by what the
 * engine has mapped, and the program is shown those that it set.
 */
#ifndef TRANSLATOR_ENGINE_LIMITS_H
#define TRANSLATOR_ENGINE_LIMITS_H

#include "translator/engine/sys.h"

#define MEMORY_LIMITS 2

struct limit {
	uint64_t soft, hard;
};

/* @shown holds for as long as the kernel has @real, which another process can change. */
extern HIDDEN struct memory_limit {
	struct limit shown, real;
} memory_limits[MEMORY_LIMITS];

/* Take up the limits that a process starts with. */
void limits_start(void);
/* Raise the kernel's limits to cover the engine's memory, and @size bytes more. */
void limits_make_room(size_t size);
/* Give the kernel the program's own limits, before an exec that is not followed. */
void limits_restore(void);

bool limits_are_raised(void);
bool limits_cover(unsigned resource);
/* The program's prlimit() on itself. The pointers may be NULL, or unsound. */
long limits_exchange(unsigned resource, const struct limit *wanted, struct limit *old);

#endif
