/* Why a set has no full count, or refuses a call, in words. */
#ifndef SET_CAUSES_H
#define SET_CAUSES_H

#include <steadycount.h>

#include "perf/causes.h"

extern const struct cause cause_not_started, cause_not_run, cause_forked, cause_not_split,
	cause_still_running, cause_ended_early, cause_usage_short, cause_orphans, cause_no_modes,
	cause_kernel_only, cause_wrong_source, cause_user_mode_part, cause_device_scope,
	cause_too_few_counters;

/* For an event that the translator inflates, and for one that it rules out. */
const struct cause *cause_translated(bool of_command);
const struct cause *cause_beside_translator(bool of_command);

/* A cause with its own copy of the words. */
struct note {
	struct cause cause;
	struct steady_error words;
};

/* Return: NULL if memory is short. Free it with free(). */
struct note *note_from_error(const struct steady_error *error);
struct note *note_from_words(const char *cause, const char *detail, const char *remedy);

#endif
