/* Targets, and the clock that ends their laps. */
#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <steadycount/watch.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/error.h"
#include "base/options.h"
#include "base/units.h"
#include "host/host.h"

#define TURN_NS (NS_PER_SECOND / 4)	 /* short enough to sample the phases of a long interval */
#define LONGEST_TICK_NS (10 * NS_PER_MS) /* of any kernel: CONFIG_HZ is at least 100 */

enum watch_state {
	WATCH_OPEN,
	WATCH_RUNNING,
	WATCH_OVER,
};

enum wake {
	WAKE_FINISH,
	WAKE_TARGET,
	WAKE_COUNT,
};

struct steady_watch {
	struct steady_targets *targets;
	struct steady_set *set; /* that of the first target */
	enum watch_state state;
	uint64_t interval_ns, delay_ns, start_ns;
	struct pollfd wakes[WAKE_COUNT];
	bool command_running;
	int command_status;
	struct steady_interval interval;
	struct steady_metric metrics[STEADY_MAX_METRICS];
	struct steady_reading readings[]; /* the totals, then the deltas */
};

static int explain(int result, struct steady_error *error)
{
	if (result < 0 && error)
		steady_explain(result, error);
	return result;
}

/* Open the targets without the translator, and store in @options those that were used. */
static struct steady_targets *open_native(const char *events, const struct steady_options *given,
					  const struct steady_tasks *tasks,
					  struct steady_options *options,
					  struct steady_error *error)
{
	if (options_copy(options, offsetof(struct steady_options, reserved), given,
			 "steady_options", error))
		return NULL;
	options->size = sizeof(*options);
	if (options->source == STEADY_SOURCE_TRANSLATOR || options->profile || options->stable ||
	    options->seeded || options->rerun || options->repeats > 1) {
		error_set(error, EINVAL, "bad-options",
			  "a watch counts one run, and never uses the translator");
		return NULL;
	}
	if (options->source == STEADY_SOURCE_AUTO)
		options->source = STEADY_SOURCE_PMU;
	return steady_targets_open(events, options, tasks, error);
}

struct steady_watch *steady_watch_open_tasks(const char *events,
					     const struct steady_options *options,
					     const struct steady_tasks *tasks, uint64_t interval_ns,
					     struct steady_error *error)
{
	if (interval_ns < STEADY_WATCH_MIN_NS || interval_ns > STEADY_WATCH_MAX_NS) {
		error_set(error, EINVAL, "bad-options",
			  "the interval must be from a microsecond to a week");
		return NULL;
	}

	/* Before the set, which may use up every descriptor and then says so in its readings. */
	int finish_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

	if (finish_fd < 0) {
		error_set(error, errno, "fd-limit", "cannot open a descriptor: %s",
			  strerror(errno));
		return NULL;
	}

	struct steady_options own = { 0 };
	struct steady_targets *targets = open_native(events, options, tasks, &own, error);
	struct steady_set *set = targets ? steady_targets_set(targets, 0) : NULL;
	size_t count = set ? steady_size(set) : 0;
	struct steady_watch *watch =
		set ? calloc(1, sizeof(*watch) + 2 * count * sizeof(watch->readings[0])) : NULL;

	if (!watch) {
		if (set)
			error_no_memory(error);
		steady_targets_close(targets);
		close(finish_fd);
		return NULL;
	}
	watch->targets = targets;
	watch->set = set;
	watch->interval_ns = interval_ns;
	watch->delay_ns = (uint64_t)own.delay_ms * NS_PER_MS;
	watch->wakes[WAKE_FINISH] = (struct pollfd){ .fd = finish_fd, .events = POLLIN };
	watch->interval = (struct steady_interval){
		.event_count = count,
		.totals = watch->readings,
		.deltas = watch->readings + count,
		.metrics = watch->metrics,
	};
	return watch;
}

struct steady_watch *steady_watch_open(const char *events, const struct steady_options *options,
				       uint64_t interval_ns, struct steady_error *error)
{
	return steady_watch_open_tasks(events, options, NULL, interval_ns, error);
}

struct steady_targets *steady_watch_targets(struct steady_watch *watch)
{
	return watch->targets;
}

void steady_watch_close(struct steady_watch *watch)
{
	if (!watch)
		return;
	steady_targets_close(watch->targets);
	close(watch->wakes[WAKE_FINISH].fd);
	free(watch);
}

struct steady_set *steady_watch_set(struct steady_watch *watch)
{
	return watch->set;
}

/* @asked_ns is from before the counters ran, so that all they count lies within an interval. */
static void begin(struct steady_watch *watch, uint64_t asked_ns)
{
	/* poll() passes over a negative descriptor. */
	watch->wakes[WAKE_TARGET] =
		(struct pollfd){ .fd = steady_targets_fd(watch->targets), .events = POLLIN };
	watch->start_ns = asked_ns + watch->delay_ns;
	if (watch->start_ns > host_clock_ns(CLOCK_MONOTONIC))
		watch->start_ns = asked_ns; /* there was no delay, or the target ended during it */
	watch->state = WATCH_RUNNING;
}

int steady_watch_start(struct steady_watch *watch, struct steady_error *error)
{
	uint64_t asked_ns = host_clock_ns(CLOCK_MONOTONIC);
	int result = watch->state == WATCH_OPEN ? steady_targets_start(watch->targets) : -EINVAL;

	if (!result)
		begin(watch, asked_ns);
	return explain(result, error);
}

int steady_watch_spawn(struct steady_watch *watch, char *const argv[], char *const envp[], int *pid,
		       struct steady_error *error)
{
	if (watch->state != WATCH_OPEN)
		return explain(-EINVAL, error);

	uint64_t asked_ns = host_clock_ns(CLOCK_MONOTONIC);
	int result = steady_spawn(watch->set, argv, envp, pid, error);

	if (!result) {
		watch->command_running = true;
		begin(watch, asked_ns);
	}
	return result;
}

void steady_watch_finish(struct steady_watch *watch)
{
	int saved_errno = errno;

	eventfd_write(watch->wakes[WAKE_FINISH].fd, 1);
	errno = saved_errno;
}

static int reap(struct steady_watch *watch)
{
	if (!watch->command_running)
		return 0;
	watch->command_running = false;
	return steady_wait(watch->set, &watch->command_status);
}

int steady_watch_wait(struct steady_watch *watch, int *status)
{
	if (watch->state == WATCH_OPEN)
		return -EINVAL;

	int result = reap(watch);

	watch->state = WATCH_OVER;
	if (status)
		*status = watch->command_status;
	return result;
}

/* Of several targets, one is awaited at a time. */
static bool target_ended(struct steady_watch *watch)
{
	struct pollfd *target = &watch->wakes[WAKE_TARGET];
	bool ended;

	if (target->fd >= 0 && (!target->revents || !steady_targets_set(watch->targets, 1)))
		return target->revents;
	ended = steady_targets_ended(watch->targets);
	target->fd = steady_targets_fd(watch->targets);
	return ended;
}

/* Return: 0 at @deadline_ns, more than 0 if woken sooner, or a negative errno value. */
static int sleep_until(struct steady_watch *watch, uint64_t deadline_ns)
{
	int woken;

	do {
		uint64_t now_ns = host_clock_ns(CLOCK_MONOTONIC);

		woken = host_poll(watch->wakes, WAKE_COUNT,
				  deadline_ns > now_ns ? deadline_ns - now_ns : 0);
	} while (woken == -EINTR ||
		 (woken > 0 && !watch->wakes[WAKE_FINISH].revents && !target_ended(watch)));
	return woken;
}

static int pass_turn(struct steady_targets *targets)
{
	struct steady_set *set;
	int result = 0;

	for (size_t i = 0; !result && (set = steady_targets_set(targets, i)); i++)
		result = steady_pass_turn(set);
	return result;
}

/* Give each group that must wait for a counter an equal share of the time until @tick_ns. */
static int share_turns(struct steady_watch *watch, uint64_t turns, uint64_t tick_ns)
{
	uint64_t now_ns = host_clock_ns(CLOCK_MONOTONIC);
	uint64_t left_ns = tick_ns > now_ns ? tick_ns - now_ns : 0;
	uint64_t slices = turns * (left_ns / (turns * TURN_NS) + 1);
	int result = 0;

	for (uint64_t slice = 1; left_ns && slice < slices && !result; slice++) {
		result = sleep_until(watch, now_ns + slice * (left_ns / slices));
		if (!result)
			result = pass_turn(watch->targets);
	}
	return result;
}

/*
 * The kernel rotates shared counters on a timer with the period of its tick, and only for a task
 * that is running then. A reader on the same CPU that always wakes at that moment stops rotation.
 * So while counters are shared, each short interval ends at another point of its first half.
 */
static uint64_t offset_from_kernel_tick(const struct steady_watch *watch)
{
	const struct steady_interval *interval = &watch->interval;
	/* Steps of the golden ratio spread evenly, and never fall into a short cycle. */
	uint16_t phase = (uint16_t)(interval->number * 40503);

	if (watch->interval_ns > LONGEST_TICK_NS || !interval->number)
		return 0;
	for (size_t i = 0; i < interval->event_count; i++)
		if (interval->totals[i].source == STEADY_SOURCE_PMU &&
		    interval->totals[i].coverage < 1)
			return watch->interval_ns / 2 * phase / (UINT16_MAX + 1);
	return 0;
}

/* Ticks lie on a grid from the start, so lateness never adds up. Those that passed are skipped. */
static int sleep_until_tick(struct steady_watch *watch)
{
	uint64_t ticks = watch->interval.elapsed_ns / watch->interval_ns + 1;
	uint64_t tick_ns =
		watch->start_ns + ticks * watch->interval_ns + offset_from_kernel_tick(watch);
	size_t turns = steady_turns(watch->set);
	int result = turns > 1 ? share_turns(watch, turns, tick_ns) : 0;

	if (!result)
		result = sleep_until(watch, tick_ns);
	return result < 0 ? result : 0;
}

static int end_interval(struct steady_watch *watch)
{
	struct steady_interval *interval = &watch->interval;

	interval->target_ended = target_ended(watch);
	interval->last = interval->target_ended || watch->wakes[WAKE_FINISH].revents;

	/* Only a command that has been waited for gives its whole account. */
	int result = interval->target_ended ? reap(watch) : 0;

	if (!result)
		result = steady_targets_lap(watch->targets, watch->readings,
					    watch->readings + interval->event_count);
	if (result)
		return result;

	uint64_t elapsed_ns = host_clock_ns(CLOCK_MONOTONIC) - watch->start_ns;

	interval->number++;
	interval->duration_ns = elapsed_ns - interval->elapsed_ns;
	interval->elapsed_ns = elapsed_ns;
	interval->unix_ns = host_clock_ns(CLOCK_REALTIME);
	interval->metric_count = steady_watch_metrics(watch, interval->deltas, watch->metrics);
	return 0;
}

int steady_watch_next(struct steady_watch *watch, const struct steady_interval **interval,
		      struct steady_error *error)
{
	if (watch->state != WATCH_RUNNING)
		return watch->state == WATCH_OVER ? 0 : explain(-EINVAL, error);

	int result = sleep_until_tick(watch);

	if (!result)
		result = end_interval(watch);
	if (result)
		return explain(result, error);
	if (watch->interval.last)
		watch->state = WATCH_OVER;
	*interval = &watch->interval;
	return 1;
}

double steady_watch_rate(const struct steady_interval *interval, const struct steady_reading *delta)
{
	if (delta->status == STEADY_MISSING || !interval->duration_ns)
		return NAN;
	return (double)delta->value * NS_PER_SECOND / (double)interval->duration_ns;
}

/* Events that take turns see different phases of the work, and their ratio describes none. */
static bool counted_together(const struct steady_reading *a, const struct steady_reading *b)
{
	return a->status == b->status && a->coverage == b->coverage;
}

size_t steady_watch_metrics(const struct steady_watch *watch, const struct steady_reading *deltas,
			    struct steady_metric metrics[STEADY_MAX_METRICS])
{
	size_t count = steady_metrics(watch->set, deltas, metrics), kept = 0;

	for (size_t i = 0; i < count; i++)
		if (metrics[i].status != STEADY_MISSING &&
		    counted_together(&deltas[metrics[i].numerator],
				     &deltas[metrics[i].denominator]))
			metrics[kept++] = metrics[i];
	return kept;
}
