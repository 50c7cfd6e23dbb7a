/* The words for each way in which work can escape the translator. */
#ifndef TRANSLATOR_GAPS_H
#define TRANSLATOR_GAPS_H

#include "translator/engine/thread.h"

/* Its detail says what happened, and is written to follow a subject such as "the region". */
struct translator_gap gap_for(enum escape escape);

/* Why the translator cannot start: for lack of memory, or under a seccomp filter. */
extern const struct translator_gap gap_no_memory, gap_filtered;

#endif
