/* Derived metrics: each is one event divided by another. */
#ifndef EVENTS_METRICS_H
#define EVENTS_METRICS_H

#include "events/events.h"

struct metric {
	const char *name;		     /* a stable word, such as "ipc" */
	const char *numerator, *denominator; /* event ids */
	double scale;			     /* value = scale * numerator / denominator */
	const char *unit;		     /* "", "%" or "GHz" */
	unsigned modes; /* those of user and kernel that the numerator must count; 0 for any */
};

/* A metric, and the indexes of its inputs in a list. */
struct metric_match {
	const struct metric *metric;
	int numerator, denominator;
};

/*
 * Find the metrics that @list has the inputs for, in the order of their numerators. An event is
 * the numerator of at most one, so @matches needs room for list->count.
 * Return: how many there are.
 */
int metrics_match(const struct event_list *list, struct metric_match *matches);

/*
 * Compute a metric from the readings of its inputs.
 * Return: the worse of their statuses; missing, with @value 0, if the denominator is 0.
 */
enum steady_status metric_compute(const struct metric *metric,
				  const struct steady_reading *numerator,
				  const struct steady_reading *denominator, double *value);

#endif
