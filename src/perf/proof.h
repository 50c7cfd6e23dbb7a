/* Checking counters against a loop whose counts are known. Their times cannot show such faults. */
#ifndef PERF_PROOF_H
#define PERF_PROOF_H

#include "events/events.h"

/*
 * Check instructions, or else cycles, on every kind of core. Unless the caller runs @natively, it
 * is only checked that they are not too few.
 * Return: 0, -EBUSY, -EIO if a count is wrong, or another negative errno value.
 */
int proof_of_pmu(bool natively, struct steady_error *why);
/* Check each term of @event that has a known answer. Return: 0, or -EIO if one is wrong. */
int proof_of_event(const struct event *event, struct steady_error *why);
/* Whether this is a Zen core that counts some instructions twice, around locked ones. */
bool proof_finds_spec_lock_map(int pmu);
/* Right answers are remembered until this is called. */
void proof_forget(void);

#endif
