/* What this machine can count, and what stands in the way of the rest. */
#ifndef STEADYCOUNT_DOCTOR_H
#define STEADYCOUNT_DOCTOR_H

#include <steadycount.h>

#ifdef __cplusplus
extern "C" {
#endif

struct steady_capability {
	const char *name;	   /* a stable word, such as "whole-cpu" */
	const char *what;	   /* the same in a phrase */
	enum steady_source source; /* STEADY_SOURCE_AUTO if none can count it, and then: */
	const char *cause;	   /* that of the finding which says why; else NULL */
};

enum steady_topic {
	STEADY_TOPIC_COUNTING,
	STEADY_TOPIC_TIMING, /* no count is wrong, but times vary */
};

struct steady_diagnosis {
	enum steady_topic topic;
	const char *cause;   /* a stable word, the same that readings and errors give */
	const char *detail;  /* with the evidence */
	const char *remedy;  /* with any command between backticks */
	const char *command; /* the first of those, to paste; NULL if there is none */
};

/* It may gain fields at its end. */
struct steady_checkup {
	size_t capability_count;
	const struct steady_capability *capabilities;
	size_t core_type_count; /* 0 without a PMU */
	const struct steady_core_type *core_types;
	size_t finding_count;
	const struct steady_diagnosis *findings; /* in order of topic */
	size_t event_count;
	const struct steady_reading *events; /* as steady_forecast() gives them */
	bool events_in_full;		     /* none is estimated, partial or missing */
};

/*
 * Examine the machine, changing nothing. Unless @events is NULL, also try them with @options.
 * Return: a result to release with steady_checkup_free(), or NULL if the events or the options are
 * malformed, or memory ran out.
 */
STEADY_API struct steady_checkup *
steady_doctor(const char *events, const struct steady_options *options, struct steady_error *error);
STEADY_API void steady_checkup_free(struct steady_checkup *checkup);

#ifdef __cplusplus
}
#endif
#endif
