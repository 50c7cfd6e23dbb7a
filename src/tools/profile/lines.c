#include "tools/profile/lines.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <search.h>
#include <stdio.h>

#include "base/array.h"
#include "tools/profile/inflate.h"

struct unit_range {
	uint64_t start, end;
	Dwarf_Die unit;
};

/* A file's name as libdw gives it, which may be relative to where the unit was compiled. */
struct source {
	const char *given;
	char *path;
};

struct lines {
	/* Not dwarf_addrdie(), which needs a section that Clang does not emit. */
	ARRAY(struct unit_range) ranges;
	void *sources; /* a tree of struct source */
};

static int by_start(const void *left, const void *right)
{
	const struct unit_range *a = left, *b = right;

	return COMPARE(a->start, b->start) ?: COMPARE(a->end, b->end);
}

static int in_range(const void *key, const void *element)
{
	uint64_t address = *(const uint64_t *)key;
	const struct unit_range *range = element;

	return (address >= range->end) - (address < range->start);
}

static int by_given(const void *left, const void *right)
{
	const struct source *a = left, *b = right;

	return COMPARE((uintptr_t)a->given, (uintptr_t)b->given);
}

static bool add_ranges(struct lines *lines, Dwarf_Die *unit)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(unit, at, &base, &start, &end)) > 0;) {
		/* The linker leaves discarded code at address 0. */
		if (start && start < end && !array_append(&lines->ranges, start, end, *unit))
			return false;
	}
	return true;
}

struct lines *lines_read(Elf *elf)
{
	Dwarf *dwarf = elf ? dwarf_begin_elf(inflate_for_lines(elf), DWARF_C_READ, NULL) : NULL;
	struct lines *lines = dwarf ? calloc(1, sizeof(*lines)) : NULL;
	Dwarf_CU *cursor = NULL;
	Dwarf_Die unit;

	while (lines && dwarf_get_units(dwarf, cursor, &cursor, NULL, NULL, &unit, NULL) == 0 &&
	       add_ranges(lines, &unit))
		continue;
	if (!lines || !lines->ranges.count) {
		free(lines);
		dwarf_end(dwarf);
		return NULL;
	}
	array_sort(&lines->ranges, by_start);
	return lines;
}

static const char *full_path(struct lines *lines, Dwarf_Die *unit, const char *given)
{
	struct source **known =
		tfind(&(struct source){ .given = given }, &lines->sources, by_given);
	struct source *source;
	Dwarf_Attribute attribute;
	const char *folder;

	if (known)
		return (*known)->path;
	folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
	if (!folder || folder[0] != '/' || !(source = malloc(sizeof(*source))))
		return given;
	source->given = given;
	if (asprintf(&source->path, "%s/%s", folder, given) >= 0) {
		if (tsearch(source, &lines->sources, by_given))
			return source->path;
		free(source->path);
	}
	free(source);
	return given;
}

const char *lines_find(struct lines *lines, uint64_t address, unsigned *line)
{
	struct unit_range *range = bsearch(&address, lines->ranges.items, lines->ranges.count,
					   sizeof(*range), in_range);
	Dwarf_Line *row = range ? dwarf_getsrc_die(&range->unit, address) : NULL;
	const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
	int number;

	if (!file || dwarf_lineno(row, &number) < 0 || number <= 0)
		return NULL;
	*line = number;
	return file[0] == '/' ? file : full_path(lines, &range->unit, file);
}
