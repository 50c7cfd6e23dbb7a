/*
 * Hooks: functions whose every call must come to the dispatcher, where the client can act on it.
 * No branch is linked to their entries, and no trace runs into them. All of these need the lock.
 */
#ifndef TRANSLATOR_ENGINE_HOOKS_H
#define TRANSLATOR_ENGINE_HOOKS_H

#include "translator/engine/areas.h"

/* If set, before any code is mapped: the client's number for a symbol's hook, or 0 for none. */
extern HIDDEN unsigned (*hooks_choose)(const char *symbol, uintptr_t pc);

/* @area has been mapped from the file at @path. */
void hooks_add(const struct area *area, const char *path);
void hooks_forget(uintptr_t start, uintptr_t end);
/* Return: the number of the hook on the function that starts at @pc, or 0. */
unsigned hooks_at(uintptr_t pc);

#endif
