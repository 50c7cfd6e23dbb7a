/*
 * The two kinds of file that stand beside a user's file while it is written: the new copy that will
 * replace it, and the lock of its folder. A kill may leave either behind, for a later run to
 * remove.
 */
#ifndef BASE_SCRATCH_H
#define BASE_SCRATCH_H

#include <limits.h>
#include <stdbool.h>
#include <steadycount.h>

/* Create and lock a temporary file beside @target. Return: a descriptor or a negative errno. */
int scratch_create(const char *target, char path[PATH_MAX]);
/* Remove what killed writers left beside @target. */
void scratch_sweep(const char *target);

struct folder_lock {
	int fd;
	char path[PATH_MAX];
};

/*
 * Wait until no other process or thread is updating a file in the folder of @path. Once the wait is
 * long, a signal ends it, with the cause "interrupted"; after five minutes it ends with "locked".
 * Return: 0 or a negative errno value.
 */
int folder_lock(struct folder_lock *lock, const char *path, struct steady_error *error);
void folder_unlock(struct folder_lock *lock);
/* If a program sets this, it is asked often during a long wait, and decides in place of signals. */
extern bool (*folder_lock_keep_waiting)(const char *path);

#endif
