#include "perf/tally.h"

uint64_t tally_scale(uint64_t count, uint64_t expected_ns, uint64_t running_ns)
{
	long double scaled;

	if (expected_ns <= running_ns || !running_ns)
		return count;
	scaled = (long double)count * expected_ns / running_ns;
	return scaled < (long double)INT64_MAX ? (uint64_t)scaled : INT64_MAX;
}

static uint64_t tally_raw(const struct tally *tally)
{
	uint64_t sum = 0;

	for (int pmu = 0; pmu < PMUS_MAX_CORE; pmu++)
		sum += tally->raw[pmu];
	return sum;
}

void tally_add(struct tally *sum, const struct tally *tally)
{
	sum->value += tally->value;
	for (int pmu = 0; pmu < PMUS_MAX_CORE; pmu++)
		sum->raw[pmu] += tally->raw[pmu];
	sum->expected_ns += tally->expected_ns;
	sum->running_ns += tally->running_ns;
	sum->gaps += tally->gaps;
	if (tally->gaps)
		sum->gap = tally->gap;
}

static uint64_t gain(uint64_t later, uint64_t earlier)
{
	return later > earlier ? later - earlier : 0;
}

void tally_subtract(struct tally *tally, const struct tally *earlier)
{
	tally->value = gain(tally->value, earlier->value);
	for (int pmu = 0; pmu < PMUS_MAX_CORE; pmu++)
		tally->raw[pmu] = gain(tally->raw[pmu], earlier->raw[pmu]);
	tally->expected_ns = gain(tally->expected_ns, earlier->expected_ns);
	tally->running_ns = gain(tally->running_ns, earlier->running_ns);
	tally->gaps = gain(tally->gaps, earlier->gaps);
	/* The value may also make up for time before this stretch, when the counter did not run. */
	if (tally->running_ns && earlier->expected_ns > earlier->running_ns)
		tally->value = tally_scale(tally_raw(tally), tally->expected_ns, tally->running_ns);
}

void tally_combine(struct tally *tally, const struct tally *term, bool subtract)
{
	tally->value = subtract ? gain(tally->value, term->value) : tally->value + term->value;
	for (int pmu = 0; pmu < PMUS_MAX_CORE; pmu++)
		tally->raw[pmu] = subtract ? gain(tally->raw[pmu], term->raw[pmu])
					   : tally->raw[pmu] + term->raw[pmu];
}
