/* Getting the calling thread into and out of the code cache, from within uncounted calls. */
#ifndef TRANSLATOR_REGION_THREADS_H
#define TRANSLATOR_REGION_THREADS_H

#include "translator/region/regions.h"

/* Set the engine up for @request. Return: NULL, or why it cannot be. */
const struct translator_gap *threads_prepare(const struct translator_request *request);
/* Have uncounted calls return into the cache. Return: this thread's state, or NULL with @why. */
struct thread *threads_hold(enum escape *why);
/* Undo one hold. Return: ESCAPE_NONE, unless something has just been found to have escaped. */
enum escape threads_release(struct thread *thread);

#endif
