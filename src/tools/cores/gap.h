/*
 * The running time of a call beyond its reference's. It goes to those causes that have evidence of
 * their own, each up to the amount that its evidence can bear.
 */
#ifndef TOOLS_CORES_GAP_H
#define TOOLS_CORES_GAP_H

#include "tools/cores/account.h"

struct miss_event {
	const char *name;
	double most_ns; /* that one miss is likely to cost */
};

extern const struct miss_event miss_events[]; /* ends with a NULL name */

/* Fill in the base, and the parts that rest on a comparison. @account must have its reference. */
void gap_claim(const struct result *result, struct account *account);

#endif
