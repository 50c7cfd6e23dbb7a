/* Sorting samples into groups, one for each core and phase, and the figures of a group. */
#ifndef TOOLS_CORES_SUMMARY_H
#define TOOLS_CORES_SUMMARY_H

#include "tools/cores/result.h"

/* The events that the account understands. */
#define EVENT_INSTRUCTIONS "instructions"
#define EVENT_CYCLES "cycles"
#define EVENT_REF_CYCLES "ref-cycles"
#define EVENT_KERNEL_CYCLES "cycles:k"
#define EVENT_CACHE_MISSES "cache-misses"
#define EVENT_ICACHE_MISSES "L1-icache-load-misses"
#define EVENT_ITLB_MISSES "iTLB-load-misses"
#define EVENT_DTLB_MISSES "dTLB-load-misses"

#define SAMPLE_WORD(name) (offsetof(struct steady_sample, name) / sizeof(uint64_t))

/* Quartiles; all are NAN if no sample has the figure. */
struct spread {
	double low, median, high;
};

/* Fill in every core's groups and figures, but not its findings. Return: 0, or -ENOMEM. */
int summarise(struct result *result);
/* Fill in the figures of @group, which has calls, after those of its @core. Return: as above. */
int summarise_group(struct result *result, const struct core *core, struct steady_calls *group);

/* Return: the value of rank @share, from 0 to 1, among @count > 0 @values, which it reorders. */
uint64_t quantile(uint64_t *values, size_t count, double share);

/* Return: the median of one @word of the samples, or NAN if none knows it. */
double group_median(const struct result *result, const struct steady_calls *group, size_t word);
struct spread group_on_cpu(const struct result *result, const struct steady_calls *group);
/* Return: the median time on a CPU that user-mode reference cycles do not cover, or NAN. */
double group_not_running_ns(const struct result *result, const struct core *core,
			    const struct steady_calls *group);
/* Return: the median count of the event called @name, less the empty probe's; or NAN. */
double group_event(const struct result *result, const struct core *core,
		   const struct steady_calls *group, const char *name);

#endif
