/* Not dwarf_getscopes(), which searches the whole unit again for each address. */
#include "tools/profile/inlines.h"

#include <dwarf.h>

#include "base/array.h"
#include "tools/profile/functions.h"

#define MAX_NESTING 500 /* bounds the recursion on a damaged file */

struct inlined_range {
	uint64_t start, end;
	size_t order; /* in the unit, where a copy follows the one that holds it */
	struct inlined_call *call;
	const struct inlined_range *enclosing;
};

struct inlines {
	ARRAY(struct inlined_range) ranges;
	bool failed;
};

/* Return: the new copy, or @outer if it has no code. */
static struct inlined_call *add_call(struct inlines *inlines, Dwarf_Die *die,
				     struct inlined_call *outer)
{
	struct inlined_call *call = malloc(sizeof(*call));
	size_t first = inlines->ranges.count;
	Dwarf_Addr base, start, end;

	inlines->failed |= !call;
	for (ptrdiff_t at = 0; call && (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		if (start < end && !array_append(&inlines->ranges, start, end, first, call, NULL))
			inlines->failed = true;
	}
	if (inlines->ranges.count == first) {
		free(call);
		return outer;
	}
	*call = (struct inlined_call){ .die = *die, .outer = outer };
	return call;
}

/* The linker leaves the functions that it discarded at address 0 or 1. */
static bool was_discarded(Dwarf_Die *function)
{
	Dwarf_Addr base, start, end;

	return dwarf_ranges(function, 0, &base, &start, &end) > 0 && start <= 1;
}

static void add_children(struct inlines *inlines, Dwarf_Die *parent, struct inlined_call *outer,
			 int nesting)
{
	Dwarf_Die die;

	if (nesting > MAX_NESTING || dwarf_child(parent, &die) != 0)
		return;
	do {
		switch (dwarf_tag(&die)) {
		case DW_TAG_inlined_subroutine:
			add_children(inlines, &die, add_call(inlines, &die, outer), nesting + 1);
			break;
		case DW_TAG_subprogram:
			if (!dwarf_hasattr(&die, DW_AT_declaration) && !was_discarded(&die))
				add_children(inlines, &die, NULL, nesting + 1);
			break;
		default:
			add_children(inlines, &die, outer, nesting + 1);
		}
	} while (dwarf_siblingof(&die, &die) == 0);
}

static int outermost_first(const void *left, const void *right)
{
	const struct inlined_range *a = left, *b = right;

	return COMPARE(a->start, b->start) ?: COMPARE(a->order, b->order);
}

static const struct inlined_range *innermost_from(const struct inlined_range *range,
						  uint64_t address)
{
	while (range && range->end <= address)
		range = range->enclosing;
	return range;
}

struct inlines *inlines_read(Dwarf_Die *unit)
{
	struct inlines *inlines = calloc(1, sizeof(*inlines));

	if (!inlines)
		return NULL;
	add_children(inlines, unit, NULL, 0);
	if (inlines->failed) {
		free(inlines->ranges.items);
		free(inlines);
		return NULL;
	}
	array_sort(&inlines->ranges, outermost_first);
	for (size_t i = 1; i < inlines->ranges.count; i++) {
		struct inlined_range *range = &inlines->ranges.items[i];

		range->enclosing = innermost_from(range - 1, range->start);
	}
	return inlines;
}

struct inlined_call *inlines_find(const struct inlines *inlines, uint64_t address)
{
	const struct inlined_range *ranges = inlines->ranges.items, *found;
	size_t low = 0, high = inlines->ranges.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (ranges[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	found = low ? innermost_from(&ranges[low - 1], address) : NULL;
	return found ? found->call : NULL;
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

const char *inlined_call_name(struct inlined_call *call)
{
	static const unsigned sources[] = { DW_AT_linkage_name, DW_AT_MIPS_linkage_name,
					    DW_AT_name };
	const char *symbol = NULL;

	if (call->name)
		return call->name;
	for (size_t i = 0; !symbol && i < sizeof(sources) / sizeof(*sources); i++)
		symbol = text_of(&call->die, sources[i]);
	return call->name = function_demangle(symbol ?: "[inlined]");
}
