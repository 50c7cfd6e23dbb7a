/* The stack that a program starts on, and the kernel's record of it. */
#ifndef TRANSLATOR_LAUNCHER_START_H
#define TRANSLATOR_LAUNCHER_START_H

#include "translator/engine/thread.h"
#include "translator/launcher/load.h"

#include <elf.h>

struct arguments {
	char **argv, **envp;
	const Elf64_auxv_t *auxv; /* the launcher's */
	const char *name;	  /* for AT_EXECFN */
};

/*
 * Lay the stack out below @top, which must be below anything that the caller still needs; a stable
 * run gets a stack of its own. Return: the stack pointer, or 0 if there is no memory.
 */
uintptr_t start_stack(struct thread *thread, const struct image *image,
		      const struct arguments *arguments, uintptr_t top);

#endif
