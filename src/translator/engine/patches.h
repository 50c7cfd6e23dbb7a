/*
 * A debugger or a tracer's probe can write to a file's read-only code from outside the process.
 * The kernel gives no notice of that, but the page is from then on a private copy, and says so.
 */
#ifndef TRANSLATOR_ENGINE_PATCHES_H
#define TRANSLATOR_ENGINE_PATCHES_H

#include "translator/engine/sys.h"

/* Whether a module that reaches into the range has been written so. Needs the lock. */
bool patches_between(uintptr_t start, uintptr_t end);

#endif
