/* perf_event_open as a first program would use it, on the simulated machine. */
#ifndef SIM_NAIVE_H
#define SIM_NAIVE_H

#include "hardware/testing.h"
#include "host/host.h"
#include "sim/sim.h"

#define MILLISECOND 1000000ULL
/* What an event of an enum sim_rate counts in so long. */
#define EXPECTED(rate, ns) ((uint64_t)(rate) * (ns) / 1024)
#define LLC(operation, result)                                              \
	(PERF_COUNT_HW_CACHE_LL | PERF_COUNT_HW_CACHE_OP_##operation << 8 | \
	 PERF_COUNT_HW_CACHE_RESULT_##result << 16)

static inline int naive_open(uint32_t type, uint64_t config, int leader)
{
	struct perf_event_attr attr = naive_attr(type, config);

	return host_perf_open(&attr, 0, -1, leader, 0);
}

static inline struct naive_count naive_read(int fd)
{
	struct naive_count count;

	assert_int_equal(host_perf_read(fd, &count, sizeof(count)), sizeof(count));
	return count;
}

static inline void assert_near(uint64_t value, uint64_t expected, unsigned percent)
{
	assert_in_range(value, expected - expected * percent / 100,
			expected + expected * percent / 100);
}

/* For steady_measure(). */
static inline void run_for(void *ns)
{
	sim_run(*(const uint64_t *)ns);
}

#endif
