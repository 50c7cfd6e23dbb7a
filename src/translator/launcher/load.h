/* Mapping a program and its interpreter, as the kernel's exec does. */
#ifndef TRANSLATOR_LAUNCHER_LOAD_H
#define TRANSLATOR_LAUNCHER_LOAD_H

#include "translator/engine/sys.h"

struct image {
	uintptr_t start;   /* of execution: in the interpreter, if there is one */
	uintptr_t entry;   /* the program's own */
	uintptr_t headers; /* where its program headers are mapped */
	size_t header_count;
	uintptr_t interpreter; /* its base, or 0 */
	uintptr_t low, high;   /* the ends of the program's segments */
	uintptr_t heap;
	bool executable_stack;
};

bool load_program(struct image *image, const char *path);

#endif
