#include "set/reading.h"
#include "base/reading_words.h"

static void settle(struct steady_reading *reading, enum steady_status status,
		   const struct cause *cause)
{
	reading->status = status;
	reading->cause = cause ? cause->cause : NULL;
	reading->detail = cause ? cause->detail : NULL;
	reading->remedy = cause ? cause->remedy : NULL;
	if (status == STEADY_MISSING) {
		reading->value = 0;
		reading->coverage = 0;
	}
}

void reading_judge(const struct evidence *evidence, struct steady_reading *reading)
{
	const struct tally *tally = &evidence->tally;
	const struct cause *shortfall = tally->gaps ? tally->gap : evidence->shortfall;
	bool lost_time = tally->running_ns < tally->expected_ns;

	reading->value = tally->value;
	reading->coverage = lost_time ? (double)tally->running_ns / (double)tally->expected_ns : 1;
	if (evidence->absence)
		settle(reading, STEADY_MISSING, evidence->absence);
	else if (lost_time && !tally->running_ns)
		settle(reading, STEADY_MISSING, tally->gaps ? tally->gap : evidence->starved);
	else if (evidence->doubt && tally->running_ns)
		settle(reading, STEADY_MISSING, evidence->doubt);
	else if (shortfall && (evidence->excess || (!tally->value && !tally->running_ns)))
		settle(reading, STEADY_MISSING, shortfall);
	else if (shortfall)
		settle(reading, STEADY_PARTIAL, shortfall);
	else if (evidence->excess)
		settle(reading, STEADY_INFLATED, evidence->excess);
	else if (lost_time)
		settle(reading, STEADY_ESTIMATED, &cause_multiplexed);
	else
		settle(reading, STEADY_COUNTED, NULL);
}

enum steady_status steady_status_combine(enum steady_status a, enum steady_status b)
{
	enum steady_status better = a < b ? a : b, worse = a < b ? b : a;

	return better == STEADY_INFLATED && worse == STEADY_PARTIAL ? STEADY_MISSING : worse;
}

const char *steady_status_name(enum steady_status status)
{
	return status_words[(unsigned)status < STEADY_MISSING ? status : STEADY_MISSING];
}

const char *steady_source_name(enum steady_source source)
{
	return source_words[(unsigned)source <= STEADY_SOURCE_MODEL ? source : STEADY_SOURCE_AUTO];
}

const char *steady_version(void)
{
	return STEADY_VERSION;
}
