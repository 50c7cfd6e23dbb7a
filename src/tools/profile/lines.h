/* Source lines and inlined functions of one object, from its DWARF. */
#ifndef TOOLS_PROFILE_LINES_H
#define TOOLS_PROFILE_LINES_H

#include <gelf.h>
#include <stdbool.h>
#include <stdint.h>

#include "tools/profile/inlines.h"

struct lines;

/* Return: NULL if @elf has no line tables. The result is never released. */
struct lines *lines_read(Elf *elf);
/* Whether @elf has line tables that are compressed in a way that this elfutils does not know. */
bool lines_are_undecodable(Elf *elf);
/* Return: the full path of the source of @address, or NULL. */
const char *lines_find(struct lines *lines, uint64_t address, unsigned *line);
/* Return: the innermost inlined function at @address, or NULL. */
struct inlined_call *lines_find_inlined(struct lines *lines, uint64_t address);
/* Return: the full path of the source in which @call stands, or NULL. */
const char *lines_call_site(struct lines *lines, struct inlined_call *call, unsigned *line);

#endif
