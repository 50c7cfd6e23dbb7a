/*
 * What instruments must know of a program's files while it runs: where functions start, and which
 * of them allocate memory. Names are left to the tools, which can use libelf. Needs the lock.
 */
#ifndef TRANSLATOR_ENGINE_SYMBOLS_H
#define TRANSLATOR_ENGINE_SYMBOLS_H

#include "translator/engine/areas.h"

struct symbols {
	struct symbols *next;
	uint32_t object;
	bool has_lines;	     /* the file holds debug information */
	uint64_t start, end; /* the offsets of its code */
	uint64_t starts[];   /* a bit for each byte of that, set where a function starts */
};

/* Return: NULL if the area's file cannot be read. */
const struct symbols *symbols_of(const struct area *area);
/* Return: the offset of the function that holds @offset, or 0 if none is known. */
uint64_t symbols_function_at(const struct symbols *symbols, uint64_t offset);

#endif
