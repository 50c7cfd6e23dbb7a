/*
 * Distributions compress their debug files, and libdw inflates all of one with zlib. That is most
 * of the time of a short profile by line. libdeflate, on only what lines need, takes a third of it.
 */
#ifndef TOOLS_PROFILE_INFLATE_H
#define TOOLS_PROFILE_INFLATE_H

#include <gelf.h>

/*
 * Return: a file in memory with the DWARF of @elf that lines need, inflated, which is never
 * released; or @elf itself, if its DWARF is not compressed with zlib or is damaged.
 */
Elf *inflate_for_lines(Elf *elf);

#endif
