/*
 * What instruments must know of a program's files while it runs: where functions start, and which
 * of them allocate memory. Names are left to the tools, which can use libelf. Needs the lock.
 */
#ifndef TRANSLATOR_ENGINE_SYMBOLS_H
#define TRANSLATOR_ENGINE_SYMBOLS_H

#include "translator/engine/areas.h"
#include "translator/engine/roles.h"

#define MOST_ROLES 256 /* in one file */

struct symbols {
	struct symbols *next;
	uint32_t object;
	bool has_lines;	   /* the file holds debug information */
	bool is_generated; /* where its functions start is known only after the run */
	bool is_examined;  /* for signs of allocators (allocators.h) */
	unsigned signs, role_count;
	struct role_at {
		uint64_t offset;
		enum role role;
	} roles[MOST_ROLES];
	uint64_t start, end; /* the offsets of its code */
	uint64_t starts[];   /* a bit for each byte of that, set where a function starts */
};

/* Return: NULL if the area's file cannot be read. */
const struct symbols *symbols_of(const struct area *area);
/* Return: the offset of the function that holds @offset, or 0 if none is known. */
uint64_t symbols_function_at(const struct symbols *symbols, uint64_t offset);
/* Return: the role of the function that starts at @offset, if one does. */
enum role symbols_role_at(const struct symbols *symbols, uint64_t offset);

bool symbols_are_go(const char *path);
/* Visit each function that the file at @path names, with its offset in the file. */
typedef void symbol_visitor(const char *name, uint64_t offset, const void *context);
void symbols_visit(const char *path, symbol_visitor *visit, const void *context);

#endif
