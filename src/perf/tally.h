/* What is known of one counter over an interval. */
#ifndef PERF_TALLY_H
#define PERF_TALLY_H

#include "events/pmus.h"
#include "perf/causes.h"

struct tally {
	uint64_t value;		     /* scaled where time was lost; it never falls */
	uint64_t raw[PMUS_MAX_CORE]; /* as counted on each kind of core */
	uint64_t expected_ns, running_ns;
	uint64_t gaps; /* times that work escaped, and could not be made up for by scaling */
	const struct cause *gap; /* the latest */
};

static inline void tally_gap(struct tally *tally, const struct cause *cause)
{
	tally->gaps++;
	tally->gap = cause;
}

/* Return: @count, taken in @running_ns, as it would be over @expected_ns. */
uint64_t tally_scale(uint64_t count, uint64_t expected_ns, uint64_t running_ns);
void tally_add(struct tally *sum, const struct tally *tally);
/* Add or subtract the counts of a @term that ran together with @tally. */
void tally_combine(struct tally *tally, const struct tally *term, bool subtract);
/* Leave in @tally what it gained since it was @earlier. */
void tally_subtract(struct tally *tally, const struct tally *earlier);

#endif
