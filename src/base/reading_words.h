/* The words for a reading's status and source, as results are written and read back. */
#ifndef BASE_READING_WORDS_H
#define BASE_READING_WORDS_H

#include <steadycount.h>

static const char *const status_words[] = {
	[STEADY_COUNTED] = "counted",	[STEADY_ESTIMATED] = "estimated",
	[STEADY_INFLATED] = "inflated", [STEADY_PARTIAL] = "partial",
	[STEADY_MISSING] = "missing",
};

static const char *const source_words[] = {
	[STEADY_SOURCE_AUTO] = "auto",	   [STEADY_SOURCE_PMU] = "pmu",
	[STEADY_SOURCE_KERNEL] = "kernel", [STEADY_SOURCE_TRANSLATOR] = "translator",
	[STEADY_SOURCE_MODEL] = "model",
};

#endif
