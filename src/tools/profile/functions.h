/* The functions of one object: from its symbols, and where it has none, from its unwind table. */
#ifndef TOOLS_PROFILE_FUNCTIONS_H
#define TOOLS_PROFILE_FUNCTIONS_H

#include <gelf.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

#define RESOLVER_SUFFIX ".resolver" /* as GCC names its own */

/* It runs until the next one starts. */
struct function {
	uint64_t start, size;
	const char *symbol; /* NULL if it has none */
	char *name;	    /* made on demand */
	unsigned rank;	    /* among aliases; the lowest gives the name */
	bool is_resolver;   /* it only chooses the code that will run under this symbol */
	bool is_variant;    /* it is such code, and has its symbol from the resolver */
};

struct functions {
	ARRAY(struct function) list; /* by address, the first at 0 */
};

/* @debug may be NULL. Both must outlive @functions. Return: false for lack of memory. */
bool functions_read(struct functions *functions, Elf *elf, Elf *debug);
/* Return: the index of the function at @address. @hint is the likeliest one. */
size_t functions_find(const struct functions *functions, uint64_t address, size_t hint);
/* Return: its name for people, or NULL for lack of memory. */
const char *function_name(struct function *function, const char *object);
/* Whether it is a whole PLT. */
bool function_is_stub(const struct function *function);
/* Whether the compiler split it from the function of the same name. */
bool function_is_part(const struct function *function);
/* Return: the name for people of @symbol, to free(), or NULL for lack of memory. */
char *function_demangle(const char *symbol);

#endif
