/* steadycount: count CPU events, and never get a number without its standing. */
#ifndef STEADYCOUNT_H
#define STEADYCOUNT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define STEADY_API __attribute__((visibility("default")))

/* How far a value can be trusted, best first. */
enum steady_status {
	STEADY_COUNTED,	  /* the whole interval; a zero is a true zero */
	STEADY_ESTIMATED, /* shared a counter, and was scaled */
	STEADY_INFLATED,  /* an upper bound: includes the translator's own cost */
	STEADY_PARTIAL,	  /* a lower bound: part of the work escaped counting */
	STEADY_MISSING,	  /* no value */
};

enum steady_source {
	STEADY_SOURCE_AUTO, /* in options: choose for each event; in a reading: none could */
	STEADY_SOURCE_PMU,
	STEADY_SOURCE_KERNEL,
	STEADY_SOURCE_TRANSLATOR,
};

/* Why a call failed. */
struct steady_error {
	int code;	   /* an errno value */
	char cause[32];	   /* a stable word, such as "unknown-event" */
	char message[512]; /* what went wrong, with the evidence */
	char remedy[512];  /* what to do about it; may be empty */
};

/* One result. Its strings belong to the set, and last until it is next started or closed. */
struct steady_reading {
	const char *event; /* as the user spelled it */
	uint64_t value;	   /* meaningless when the status is STEADY_MISSING */
	enum steady_status status;
	enum steady_source source;
	double coverage;    /* the share of the interval that was counted, from 0 to 1 */
	const char *cause;  /* a stable word; NULL when counted */
	const char *detail; /* the cause in a sentence; NULL when counted */
	const char *remedy; /* NULL when counted */
	const char *unit;   /* "ns" for times, else "" */
};

/* Zero this, then set its size: fields that a later release adds take their defaults. */
struct steady_options {
	size_t size;
	enum steady_source source;
};

/* A list of events, and the counters behind them. */
struct steady_set;

/*
 * Open @events, a comma-separated list, stopped. @options and @error may be NULL.
 * An event that this machine cannot count does not fail the call: its reading says why.
 * Return: a set to release with steady_close(), or NULL with nothing left open.
 */
STEADY_API struct steady_set *steady_open(const char *events, const struct steady_options *options,
					  struct steady_error *error);
STEADY_API void steady_close(struct steady_set *set);

/* These return 0, or a negative errno value. Start begins a fresh interval on this thread. */
STEADY_API int steady_start(struct steady_set *set);
STEADY_API int steady_stop(struct steady_set *set);
STEADY_API int steady_pause(struct steady_set *set);
STEADY_API int steady_resume(struct steady_set *set);

/* Store the count of @event. Return: 0 only if its status is STEADY_COUNTED. */
STEADY_API int steady_count(struct steady_set *set, const char *event, uint64_t *value);

/* Store the whole reading of @event, whatever its status; the set may be running. */
STEADY_API int steady_read(struct steady_set *set, const char *event,
			   struct steady_reading *reading);

/* The words used in output, such as "counted" and "translator". */
STEADY_API const char *steady_status_name(enum steady_status status);
STEADY_API const char *steady_source_name(enum steady_source source);

#ifdef __cplusplus
}
#endif
#endif
