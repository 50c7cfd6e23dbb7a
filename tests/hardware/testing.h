/* What the tests of hardware counters share, in the simulator, in the lab and on a real PMU. */
#ifndef HARDWARE_TESTING_H
#define HARDWARE_TESTING_H

#include <linux/perf_event.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <steadycount.h>
#include <string.h>

#include <cmocka.h>

#define LENGTH(array) (sizeof(array) / sizeof(*(array)))
#define OPTIONS(...) \
	(&(struct steady_options){ .size = sizeof(struct steady_options), __VA_ARGS__ })
#define PMU_OPTIONS(...) OPTIONS(.source = STEADY_SOURCE_PMU, __VA_ARGS__)

struct naive_count {
	uint64_t value, enabled, running;
};

/* An event in user mode that starts at once, and reads as a struct naive_count. */
static inline struct perf_event_attr naive_attr(uint32_t type, uint64_t config)
{
	return (struct perf_event_attr){
		.type = type,
		.size = sizeof(struct perf_event_attr),
		.config = config,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};
}

/* The whole past scaled again at each read, as most tools do it. */
static inline uint64_t naive_scale(struct naive_count count)
{
	return count.running ? (uint64_t)((__uint128_t)count.value * count.enabled / count.running)
			     : 0;
}

static inline struct steady_set *must_open(const char *events, const struct steady_options *options)
{
	struct steady_error error;
	struct steady_set *set = steady_open(events, options, &error);

	if (!set)
		fail_msg("%s: %s", events ? events : "the usual events", error.message);
	return set;
}

/* Return: the reading at @index, which must have this @status. */
static inline struct steady_reading must_read(struct steady_set *set, size_t index,
					      enum steady_status status)
{
	struct steady_reading reading;

	assert_int_equal(steady_read_at(set, index, &reading), 0);
	if (reading.status != status)
		fail_msg("%s is %s, not %s: %s", reading.event, steady_status_name(reading.status),
			 steady_status_name(status), reading.detail ? reading.detail : "");
	return reading;
}

static inline uint64_t must_count(struct steady_set *set, size_t index)
{
	return must_read(set, index, STEADY_COUNTED).value;
}

static inline bool plan_has_limit(const struct steady_plan *plan, const char *cause)
{
	for (size_t i = 0; i < plan->limit_count; i++)
		if (strcmp(plan->limits[i].cause, cause) == 0)
			return true;
	return false;
}

#endif
