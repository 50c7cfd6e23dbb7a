/* One set, or a set for each of several processes or threads, read as one. */
#ifndef TOOLS_WATCH_TARGETS_H
#define TOOLS_WATCH_TARGETS_H

#include <steadycount/watch.h>

#include "base/array.h"

/* Processes or threads, as the options' scope says. With none, the options alone give the target.
 */
struct task_list {
	ARRAY(int) ids;
	size_t required; /* the later ones were found rather than asked for, and may have ended */
};

struct targets;

/* As steady_open(). @tasks may be NULL. Every set has the events of the first. */
struct targets *targets_open(const char *events, const struct steady_options *options,
			     const struct task_list *tasks, struct steady_error *error);
void targets_close(struct targets *targets);
size_t targets_count(const struct targets *targets);
struct steady_set *targets_first(const struct targets *targets);

/* Each of these does for all the sets what its namesake in steadycount.h does for one. */

const char *targets_scope_text(const struct targets *targets);
int targets_start(struct targets *targets);
int targets_stop(struct targets *targets);
int targets_pass_turn(struct targets *targets);
bool targets_next_run(struct targets *targets);
/* These three give totals. One that lacks the value of some targets is partial. */
int targets_forecast(struct targets *targets, size_t index, struct steady_reading *reading);
int targets_read_all(struct targets *targets, struct steady_reading *readings);
int targets_lap(struct targets *targets, struct steady_reading *totals,
		struct steady_reading *laps);
/* Several targets are themselves parts: of the kind STEADY_PART_PROCESS or STEADY_PART_THREAD. */
size_t targets_part_count(struct targets *targets, enum steady_part_kind kind);
int targets_part_read(struct targets *targets, enum steady_part_kind kind, size_t index,
		      struct steady_part *part, struct steady_reading *totals,
		      struct steady_reading *laps);
/* Whether all have ended. */
bool targets_ended(struct targets *targets);
/* The descriptor of a target that was still running at the last targets_ended(). */
int targets_fd(const struct targets *targets);

/* In watch.c: as steady_watch_open(), for @tasks. */
struct steady_watch *watch_open(const char *events, const struct steady_options *options,
				const struct task_list *tasks, uint64_t interval_ns,
				struct steady_error *error);
struct targets *watch_targets(struct steady_watch *watch);

#endif
