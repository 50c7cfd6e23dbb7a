/*
 * On some processors a store can change the very next instruction, while a trace is compared with
 * its code only as it is entered. So a trace of writable code ends at each store that might do so.
 *
 * Ending at every store would slow a compiler's output. Most stores instead begin a block that
 * tests their base register, which serves until that changes. If it does point near the trace, the
 * page is translated again, and then all of its stores end their traces.
 */
#ifndef TRANSLATOR_ENGINE_OWN_STORES_H
#define TRANSLATOR_ENGINE_OWN_STORES_H

#include "translator/engine/builder.h"

#define NEAR_CODE (32 * KiB) /* on either side of a store's own address */

/* All of these need the lock. */
bool own_stores_must_end_trace(const struct instruction *store);
/* Choose the stores of a trace that need a test, once it is known where its branches land. */
void own_stores_plan(struct instruction *first, size_t count);
/* Call this at the start of each block. */
void own_stores_emit_test(struct builder *builder, const struct instruction *first);
/* The test of the store at @pc has failed. */
void own_stores_note_near(uintptr_t pc);

#endif
