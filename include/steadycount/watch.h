/* Read a set at a steady interval, for as long as its target lasts. */
#ifndef STEADYCOUNT_WATCH_H
#define STEADYCOUNT_WATCH_H

#include <steadycount/targets.h>

#ifdef __cplusplus
extern "C" {
#endif

#define STEADY_WATCH_MIN_NS UINT64_C(1000)
#define STEADY_WATCH_MAX_NS (UINT64_C(7) * 24 * 3600 * 1000000000)

/* It belongs to the watch, lasts until the next interval, and may gain fields at its end. */
struct steady_interval {
	uint64_t number;      /* from 1 */
	uint64_t elapsed_ns;  /* from the start of the watch to the end of this interval */
	uint64_t duration_ns; /* as measured: longer than asked for if the reader was held up */
	uint64_t unix_ns;     /* its end, by the wall clock */
	size_t event_count;
	const struct steady_reading *totals; /* since the start; a value never falls */
	const struct steady_reading *deltas; /* of this interval; missing if it was not counted */
	size_t metric_count;
	const struct steady_metric *metrics; /* of this interval; see steady_watch_metrics() */
	bool last;
	bool target_ended;
};

struct steady_watch;

/*
 * Open @events as steady_open() does, but never on the translator, to be read every @interval_ns.
 * Return: a watch to release with steady_watch_close(), or NULL.
 */
STEADY_API struct steady_watch *steady_watch_open(const char *events,
						  const struct steady_options *options,
						  uint64_t interval_ns, struct steady_error *error);
/* The same for several processes or threads, as steady_targets_open() takes them. */
STEADY_API struct steady_watch *steady_watch_open_tasks(const char *events,
							const struct steady_options *options,
							const struct steady_tasks *tasks,
							uint64_t interval_ns,
							struct steady_error *error);
STEADY_API void steady_watch_close(struct steady_watch *watch);

/* The watch's own set, for its scope, forecasts and parts. Do not start, stop or close it. */
STEADY_API struct steady_set *steady_watch_set(struct steady_watch *watch);
/* The same for all of its targets, of which that set is the first. */
STEADY_API struct steady_targets *steady_watch_targets(struct steady_watch *watch);

/* Begin, once: as steady_start() does, or as steady_spawn() does for STEADY_SCOPE_COMMAND. */
STEADY_API int steady_watch_start(struct steady_watch *watch, struct steady_error *error);
STEADY_API int steady_watch_spawn(struct steady_watch *watch, char *const argv[],
				  char *const envp[], int *pid, struct steady_error *error);

/*
 * Sleep, through any signal, until the next whole number of intervals from the start or the end of
 * the target, and read. It allocates nothing while the target's CPUs and threads stay as they are.
 * Return: 1 with @interval stored, 0 after the last interval, or a negative errno value.
 */
STEADY_API int steady_watch_next(struct steady_watch *watch,
				 const struct steady_interval **interval,
				 struct steady_error *error);

/* End the present interval now, as the last. Safe in a signal handler, and from any thread. */
STEADY_API void steady_watch_finish(struct steady_watch *watch);

/* Wait for the command, if it has not ended yet. @status is as from waitpid(). */
STEADY_API int steady_watch_wait(struct steady_watch *watch, int *status);

/* Return: @delta for each second of @interval, or NAN if it was not counted. */
STEADY_API double steady_watch_rate(const struct steady_interval *interval,
				    const struct steady_reading *delta);

/*
 * Derive metrics as steady_metrics() does, but keep only those whose inputs were counted over the
 * same time. @deltas may be those of a part. Return: how many were stored.
 */
STEADY_API size_t steady_watch_metrics(const struct steady_watch *watch,
				       const struct steady_reading *deltas,
				       struct steady_metric metrics[STEADY_MAX_METRICS]);

#ifdef __cplusplus
}
#endif
#endif
