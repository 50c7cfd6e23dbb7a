#include "tools/profile/lines.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <search.h>
#include <stdio.h>

#include "base/array.h"
#include "tools/profile/elf_file.h"

#define COMPRESSED_WITH_ZSTD 2 /* ELFCOMPRESS_ZSTD, which older headers lack */

struct unit_range {
	uint64_t start, end;
	size_t unit;
};

struct compilation_unit {
	Dwarf_Die die;
	struct inlines *inlines; /* read when first needed */
};

/* A file's name as libdw gives it, which may be relative to where the unit was compiled. */
struct source_file {
	const char *given;
	char *path;
};

struct lines {
	/* Not dwarf_addrdie(), which needs a section that Clang does not emit. */
	ARRAY(struct unit_range) ranges;
	ARRAY(struct compilation_unit) units;
	void *sources; /* a tree of struct source_file */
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
	const struct source_file *a = left, *b = right;

	return COMPARE((uintptr_t)a->given, (uintptr_t)b->given);
}

static bool add_ranges(struct lines *lines, Dwarf_Die *unit)
{
	Dwarf_Addr base, start, end;

	if (!array_append(&lines->units, *unit, NULL))
		return false;
	for (ptrdiff_t at = 0; (at = dwarf_ranges(unit, at, &base, &start, &end)) > 0;) {
		/* The linker leaves discarded code at address 0. */
		if (start && start < end &&
		    !array_append(&lines->ranges, start, end, lines->units.count - 1))
			return false;
	}
	return true;
}

struct lines *lines_read(Elf *elf)
{
	Dwarf *dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
	struct lines *lines = dwarf ? calloc(1, sizeof(*lines)) : NULL;
	Dwarf_CU *cursor = NULL;
	Dwarf_Die unit;

	while (lines && dwarf_get_units(dwarf, cursor, &cursor, NULL, NULL, &unit, NULL) == 0 &&
	       add_ranges(lines, &unit))
		continue;
	if (!lines || !lines->ranges.count) {
		free(lines ? lines->units.items : NULL);
		free(lines);
		dwarf_end(dwarf);
		return NULL;
	}
	array_sort(&lines->ranges, by_start);
	return lines;
}

bool lines_are_undecodable(Elf *elf)
{
	GElf_Shdr header;
	Elf_Scn *section = elf_file_section(elf, ".debug_info", &header);
	GElf_Chdr compression;

	/* libdw has already decompressed whatever it can. */
	return section && gelf_getchdr(section, &compression) &&
	       compression.ch_type == COMPRESSED_WITH_ZSTD;
}

static const char *full_path(struct lines *lines, Dwarf_Die *unit, const char *given)
{
	struct source_file **known =
		tfind(&(struct source_file){ .given = given }, &lines->sources, by_given);
	struct source_file *source;
	Dwarf_Attribute attribute;
	const char *folder;

	if (known || given[0] == '/')
		return known ? (*known)->path : given;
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

static struct compilation_unit *unit_at(struct lines *lines, uint64_t address)
{
	struct unit_range *range = bsearch(&address, lines->ranges.items, lines->ranges.count,
					   sizeof(*range), in_range);

	return range ? &lines->units.items[range->unit] : NULL;
}

const char *lines_find(struct lines *lines, uint64_t address, unsigned *line)
{
	struct compilation_unit *unit = unit_at(lines, address);
	Dwarf_Line *row = unit ? dwarf_getsrc_die(&unit->die, address) : NULL;
	const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
	int number;

	if (!file || dwarf_lineno(row, &number) < 0 || number <= 0)
		return NULL;
	*line = number;
	return full_path(lines, &unit->die, file);
}

struct inlined_call *lines_find_inlined(struct lines *lines, uint64_t address)
{
	struct compilation_unit *unit = unit_at(lines, address);

	if (unit && !unit->inlines)
		unit->inlines = inlines_read(&unit->die);
	return unit && unit->inlines ? inlines_find(unit->inlines, address) : NULL;
}

static bool number_of(Dwarf_Die *die, unsigned name, Dwarf_Word *value)
{
	Dwarf_Attribute attribute;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), value) == 0;
}

const char *lines_call_site(struct lines *lines, struct inlined_call *call, unsigned *line)
{
	Dwarf_Word index, number;
	Dwarf_Files *files;
	Dwarf_Die unit;
	const char *file;

	if (!number_of(&call->die, DW_AT_call_file, &index) ||
	    !number_of(&call->die, DW_AT_call_line, &number) ||
	    !dwarf_diecu(&call->die, &unit, NULL, NULL) ||
	    dwarf_getsrcfiles(&unit, &files, NULL) < 0)
		return NULL;
	file = dwarf_filesrc(files, index, NULL, NULL);
	*line = number;
	return file ? full_path(lines, &unit, file) : NULL;
}
