/*
 * An exit kills the other threads wherever they are, and what their logs hold would never be read.
 * So they are first asked to stop, which each does within one filling of its log.
 */
#ifndef TRANSLATOR_ENGINE_LAST_RECORDS_H
#define TRANSLATOR_ENGINE_LAST_RECORDS_H

#include "translator/engine/thread.h"

/* @thread is about to end its process. */
void last_records_collect(const struct thread *thread);
/* The thread has been asked to stop, and is between paths. */
NORETURN void last_records_give(struct thread *thread);

#endif
