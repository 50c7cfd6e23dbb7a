/* Count several processes or threads as one, and find the descendants of a process. */
#ifndef STEADYCOUNT_TARGETS_H
#define STEADYCOUNT_TARGETS_H

#include <steadycount.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Processes or threads, as the scope in the options says. None may be listed twice. */
struct steady_tasks {
	const int *ids;
	size_t count;
	size_t optional; /* so many of the last are left out if they have ended; never the first */
};

/* A set for each task, with the same events in all. */
struct steady_targets;

/*
 * Open @events as steady_open() does, for each of @tasks in place of the options' @pid. If @tasks
 * is NULL or empty, the options alone give the one target, which may be of any scope. Several
 * targets cannot have @repeats, as medians do not add up.
 * Return: targets to release with steady_targets_close(), or NULL with nothing left open.
 */
STEADY_API struct steady_targets *steady_targets_open(const char *events,
						      const struct steady_options *options,
						      const struct steady_tasks *tasks,
						      struct steady_error *error);
STEADY_API void steady_targets_close(struct steady_targets *targets);
/*
 * Return: the set of one target, which belongs to @targets, or NULL past the last. The first gives
 * steady_size() and steady_metrics() for them all.
 */
STEADY_API struct steady_set *steady_targets_set(const struct steady_targets *targets,
						 size_t index);

/* Each of these does for all the sets what its namesake in <steadycount.h> does for one. */

STEADY_API const char *steady_targets_scope_text(const struct steady_targets *targets);
STEADY_API int steady_targets_start(struct steady_targets *targets);
STEADY_API int steady_targets_stop(struct steady_targets *targets);
STEADY_API bool steady_targets_next_run(struct steady_targets *targets);

/*
 * These three give sums, with the worst status and the least coverage of their terms. A sum that
 * lacks the value of some targets is partial. Wall time is the longest, as it passes for all at
 * once.
 */
STEADY_API int steady_targets_forecast(struct steady_targets *targets, size_t index,
				       struct steady_reading *reading);
STEADY_API int steady_targets_read_all(struct steady_targets *targets,
				       struct steady_reading *readings);
STEADY_API int steady_targets_lap(struct steady_targets *targets, struct steady_reading *totals,
				  struct steady_reading *laps);

/*
 * Parts date from the last of the two calls above. Several targets are then themselves parts, of
 * the kind STEADY_PART_PROCESS or STEADY_PART_THREAD. Each part for a task has the task's name.
 */
STEADY_API size_t steady_targets_part_count(struct steady_targets *targets,
					    enum steady_part_kind kind);
STEADY_API int steady_targets_part_read(struct steady_targets *targets, enum steady_part_kind kind,
					size_t index, struct steady_part *part,
					struct steady_reading *totals, struct steady_reading *laps);

/* Whether all the targets have ended. */
STEADY_API bool steady_targets_ended(struct steady_targets *targets);
/*
 * As steady_target_fd(), for a target that was still running at the last steady_targets_ended().
 * To wait for all, call the two in turn.
 */
STEADY_API int steady_targets_fd(const struct steady_targets *targets);

/* It may gain fields at its end. Times are as coarse as the kernel's clock tick. */
struct steady_process {
	int pid;
	bool is_descendant; /* false for one that was listed */
	bool has_ended;	    /* but has not been waited for */
	uint64_t cpu_ns;    /* its own, in user and kernel mode */
	uint64_t reaped_ns; /* the same for the children that it has waited for */
};

/*
 * Visit those of the @count processes in @pids that exist, and all their descendants, in order of
 * PID. The calling process and what it runs are left out. The @children option counts only
 * processes that start later, so give these as tasks too. @pids is not read once the visits have
 * begun. Return: 0 or -ENOMEM.
 */
STEADY_API int steady_process_tree(const int *pids, size_t count,
				   void (*visit)(const struct steady_process *process,
						 void *context),
				   void *context);

#ifdef __cplusplus
}
#endif
#endif
