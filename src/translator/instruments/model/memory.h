/* Takes the code and data that steps touch through the caches, and counts their misses. */
#ifndef TRANSLATOR_INSTRUMENTS_MODEL_MEMORY_H
#define TRANSLATOR_INSTRUMENTS_MODEL_MEMORY_H

#include "translator/instruments/model/model.h"

void memory_fetch(struct model_core *core, size_t step, const struct path_costs *costs,
		  uintptr_t pc);
/* Make the @count accesses that have been laid out. */
void memory_run(struct model_core *core, const uint64_t *addresses, size_t count);
/* Finish step 0, a string instruction or a gather, from what was captured of it. */
void memory_run_elements(struct model_core *core, unsigned capture, const union record *operands);

#endif
