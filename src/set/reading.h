/* The one place that decides a reading's status. */
#ifndef SET_READING_H
#define SET_READING_H

#include <steadycount.h>

#include "perf/tally.h"

/* All that is known of one event over one stretch of time. */
struct evidence {
	struct tally tally;
	const struct cause *absence;   /* there is no value at all */
	const struct cause *shortfall; /* some of the work cannot be seen */
	const struct cause *excess;    /* more than the work was counted */
	const struct cause *doubt;     /* the counter ran, but may not work */
	const struct cause *starved;   /* why the counter never ran, if it did not */
	struct cause words;	       /* room for one of the above */
};

/* Fill in the value, status, coverage and cause of @reading. */
void reading_judge(const struct evidence *evidence, struct steady_reading *reading);

#endif
