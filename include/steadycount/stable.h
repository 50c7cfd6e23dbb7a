/* The conditions that make a count repeat. Link steadycount-test. */
#ifndef STEADYCOUNT_STABLE_H
#define STEADYCOUNT_STABLE_H

#include <steadycount.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Among the extra variables below: keep the caller's whole environment, and add only hash seeds. */
#define STEADY_ALL_VARIABLES "*"

/*
 * Build the environment of a stable run: the caller's variables that decide which code runs, fixed
 * locale, time zone and hash seeds, then @extra. That is NULL, or a NULL-terminated list of
 * "NAME=VALUE", or "NAME" to pass the caller's value.
 * Return: a sorted, NULL-terminated list to release with steady_stable_environment_free(), or NULL.
 */
STEADY_API char **steady_stable_environment(const char *const *extra, struct steady_error *error);
STEADY_API void steady_stable_environment_free(char **environment);

/*
 * The value of GLIBC_TUNABLES with which glibc picks the same routines on every CPU of one level.
 * It must be set before the process starts, and may follow other tunables after a colon.
 * Return: "" where there is nothing to fix.
 */
STEADY_API const char *steady_stable_tunables(void);

/*
 * What chose the routines of this process, and so keys its baselines: "glibc-x86-64-v3" (or a lower
 * level) if it started with steady_stable_tunables(), else "host-" and the CPU's model.
 */
STEADY_API const char *steady_cpu_profile(void);

/*
 * Have the dynamic loader bind every function that it has left for its first call, so that no
 * block pays for that. Quick when nothing has been loaded since the last call.
 */
STEADY_API void steady_bind_now(void);

/*
 * Take the free chunks of glibc's main heap, so that what malloc() costs in the next block does
 * not depend on earlier code. Return: what to pass to steady_heap_release() after the block.
 */
STEADY_API void *steady_heap_settle(void);
STEADY_API void steady_heap_release(void *held);

#ifdef __cplusplus
}
#endif
#endif
