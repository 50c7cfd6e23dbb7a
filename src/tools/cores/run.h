/* Measuring a function that does not exist until the set-up has loaded it. */
#ifndef TOOLS_CORES_RUN_H
#define TOOLS_CORES_RUN_H

#include <steadycount/cores.h>

/* As steady_cores_run(), but *@function is read after the set-up. */
struct steady_cores *cores_run_indirect(void (*const *function)(void *argument), void *argument,
					const struct steady_cores_options *options,
					struct steady_error *error);

#endif
