/* Time a statement, and print "LABEL<tab>SECONDS" for one pass: the best of several batches. */
#include <stdio.h>
#include <time.h>

#include "require.h"

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

#define TIME(label, passes, statement)                              \
	do {                                                        \
		double best = 1e9;                                  \
		for (int batch = 0; batch < 20; batch++) {          \
			double start = now();                       \
			for (int pass = 0; pass < (passes); pass++) \
				(statement);                        \
			double taken = (now() - start) / (passes);  \
			best = taken < best ? taken : best;         \
		}                                                   \
		printf("%s\t%g\n", label, best);                    \
	} while (0)
