/* The threads and processes that a block can hand work to, and that its own count leaves out. */
#ifndef TOOLS_ASSERT_OTHERS_H
#define TOOLS_ASSERT_OTHERS_H

#include <steadycount/baseline.h>
#include <time.h>

#include "base/array.h"

/* Starts zeroed. */
struct others {
	ARRAY(clockid_t) threads; /* the CPU clocks of those that ran before the block began */
	uint64_t cpu_ns;
	long waits;
};

/* Call this just before the block, and the next two just after it, on its thread. */
void others_begin(struct others *others);
/* Return: whether any of them has worked. This also notes whether the block has slept. */
bool others_end(struct others *others);
/* Return: whether the block, which had @cost, waited for anything. */
bool others_were_awaited(const struct others *others, struct steady_cost *cost);
void others_release(struct others *others);

#endif
