/* What bounds the number of hardware events that run at once. */
#ifndef PERF_LIMITS_H
#define PERF_LIMITS_H

#include <steadycount.h>

#define LIMITS_MAX 16

/* These are steady_core_types() and steady_limits(), on the trials made so far. */
size_t limits_core_types(struct steady_core_type *types, size_t capacity);
size_t limits_find(struct steady_error *limits, size_t capacity);

#endif
