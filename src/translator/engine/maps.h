/* The kernel's account of this process's mappings. */
#ifndef TRANSLATOR_ENGINE_MAPS_H
#define TRANSLATOR_ENGINE_MAPS_H

#include "translator/engine/areas.h"

/*
 * These need the engine's lock, and their strings last until the next call.
 *
 * Describe the mapping that holds @address. Return: its file or label, or NULL.
 */
const char *maps_find(uintptr_t address, struct area *area);
/* Return: the path of the file that @fd has open, or NULL if it has none. */
const char *maps_path_of(int fd);

/* Return: whether to go on. */
typedef bool maps_visitor(const struct area *area, const char *path, void *context);
/* Visit the mappings from the lowest up. Return: false if they cannot be listed. */
bool maps_visit(maps_visitor *visit, void *context);

/* These need no lock. */
bool is_file_of_proc(int fd);
/* Whether @path is plainly the file @name in the folder of this process or one of its threads. */
bool is_own_proc_file(const char *path, const char *name);

#endif
