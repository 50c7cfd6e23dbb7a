/* Source lines of one object, from its DWARF. */
#ifndef TOOLS_PROFILE_LINES_H
#define TOOLS_PROFILE_LINES_H

#include <gelf.h>
#include <stdint.h>

struct lines;

/* Return: NULL if @elf has no line tables. The result is never released. */
struct lines *lines_read(Elf *elf);
/* Return: the full path of the source of @address, or NULL. */
const char *lines_find(struct lines *lines, uint64_t address, unsigned *line);

#endif
