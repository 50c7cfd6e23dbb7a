/* Which functions were inlined at each address of one compilation unit. */
#ifndef TOOLS_PROFILE_INLINES_H
#define TOOLS_PROFILE_INLINES_H

#include <elfutils/libdw.h>

/* One inlined copy of a function. */
struct inlined_call {
	Dwarf_Die die;
	struct inlined_call *outer; /* the copy that holds this one, or NULL */
	char *name;		    /* made on demand */
};

struct inlines;

/* Return: NULL for lack of memory. The result is never released. */
struct inlines *inlines_read(Dwarf_Die *unit);
/* Return: the innermost copy at @address, or NULL. */
struct inlined_call *inlines_find(const struct inlines *inlines, uint64_t address);
/* Return: the name that the function would have as a symbol, or NULL for lack of memory. */
const char *inlined_call_name(struct inlined_call *call);

#endif
