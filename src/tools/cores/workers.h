/* Carrying out visits at the same time, each in a thread or a process of its own. */
#ifndef TOOLS_CORES_WORKERS_H
#define TOOLS_CORES_WORKERS_H

#include "tools/cores/visit.h"

/* Both return the error of the first visit to fail. The calling thread makes the first visit. */
int workers_in_threads(struct visit **visits, size_t count, struct steady_error *error);
/* A child that crashes, or spends more than @timeout_ns in one call, is an error too. */
int workers_in_children(struct visit **visits, size_t count, uint64_t timeout_ns,
			struct steady_error *error);

#endif
