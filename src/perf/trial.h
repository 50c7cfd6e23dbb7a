/* Short runs on the calling thread that show what the PMUs can do now: an open proves little. */
#ifndef PERF_TRIAL_H
#define PERF_TRIAL_H

#include "perf/group.h"

/* Whether @group runs in full on every kind of core. */
bool trial_fits(const struct group *group);
/* Return: how many copies of @counter run together on @pmu. */
int trial_capacity(const struct member *counter, int pmu);

/*
 * Count @iterations of host_spin() on a CPU of @pmu. @sample stays empty if none is within reach.
 * Return: 0, an error from the open, or -EBUSY.
 */
int trial_run(const struct group *group, int pmu, uint64_t iterations, struct sample *sample);
/* Whether the negative @result of an open is the fault of the event. */
bool trial_was_refused(int result);
int trial_explain_busy(struct steady_error *why);

/*
 * Try a hardware or device @event alone, and drop its codes from the PMUs that refuse it.
 * Return: 0; -EBUSY if it opens but finds no free counter; or another negative errno value.
 */
int trial_event(struct event *event, struct steady_error *why);
/* Whether every counter of a hardware @event moved in its trial. */
bool trial_saw_movement(const struct event *event);
/* Whether counters can be read from user space. */
bool trial_user_reads(struct steady_error *why);
/* Fill @counter with the event @name. Return: whether any PMU has a code for it. */
bool trial_counter(const char *name, struct member *counter);

/* Forget all results. Otherwise successes are kept for good, and failures for a second or two. */
void trial_forget(void);

#endif
