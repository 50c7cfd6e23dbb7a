/* Sharing translations among the processes of a run. */
#ifndef TRANSLATOR_LAUNCHER_SHARING_H
#define TRANSLATOR_LAUNCHER_SHARING_H

#include "translator/engine/syscalls.h"

/* Set up the cache for the program at @path. Return: false if there is no memory. */
bool sharing_start(const char *path);
/* Return: where an earlier process had a module of @size, or 0. */
uintptr_t sharing_place(size_t size);
/* A module has been put at @address, when that function had given @asked. */
void sharing_note_place(uintptr_t asked, uintptr_t address, size_t size);
void sharing_note_linker(uintptr_t start, uintptr_t end);
enum syscall_outcome syscall_sharing(struct thread *thread);

#endif
