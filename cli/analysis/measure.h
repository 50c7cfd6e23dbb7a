/* Measuring a command for a gate: as one cost or as a suite, and again if its noise is needed. */
#ifndef CLI_ANALYSIS_MEASURE_H
#define CLI_ANALYSIS_MEASURE_H

#include "analysis/gate.h"
#include "stat_analysis.h"

#define MEASURE_MAX_RUNS 100

/* clang-format off */
#define MEASURE_OPTIONS(measurement)                                                               \
	{ "only", 0, "FUNCTION", "count only while this function is on the stack",                 \
	  .text = &(measurement).only },                                                           \
	{ "runs", 0, "N", "run the command N times, and take the median; 1 never repeats it",      \
	  .number = &(measurement).runs, .minimum = 1, .maximum = MEASURE_MAX_RUNS },              \
	{ "prepare", 0, "COMMAND", "run this shell command before each run, uncounted",            \
	  .text = &(measurement).prepare },                                                        \
	{ "real-timing", 0, NULL, "keep the real clock and CPUs, and run threads in parallel",     \
	  .flag = &(measurement).conditions.real_timing },                                         \
	{ "env", 0, "NAME[=VALUE]", "also pass this variable",                                     \
	  .list = &(measurement).conditions.env },                                                 \
	{ "seed", 0, "N", "make the command's random bytes follow from N",                         \
	  .number = &(measurement).conditions.seed, .maximum = INT64_MAX,                          \
	  .given = &(measurement).conditions.seeded },                                             \
	{ "source", 0, "SOURCE",                                                                   \
	  "what counts; pmu fixes only the environment, and names no functions",                   \
	  .choice = &(measurement).source, .choices = cli_sources }
/* clang-format on */

struct measurement {
	struct stat_analysis conditions;
	int source;
	const char *only, *prepare;
	uint64_t runs;		/* 0: as many as are needed */
	const char *name;	/* of the whole command's cost; NULL to take each span's */
	const char *suite_name; /* NULL to take it from the command */
	char *events;		/* measure_begin() sets this and the environment */

	/* Of the first run of the latest measure_suite(), and kept until the next. */
	struct steady_set *set;	   /* NULL if it could not be opened */
	struct steady_cost *whole; /* NULL if the command did not start */
	int exit_status;	   /* the command's */
	unsigned runs_made;
	struct steady_suite *suite; /* may be taken over; NULL if nothing was measured, because: */
	struct steady_error error;
};

/* Check the options, and choose the events that @gate needs. Return: 0 or an exit status. */
int measure_begin(struct measurement *measurement, struct cli_call *call, const struct gate *gate);
/* Return: a cost with no counts, that has the key and the suite that @argv will have. */
struct steady_cost *measure_key(const struct measurement *measurement, char *const argv[]);
/*
 * Run @call->argv in the working directory. With @learn_noise, or if the user gave --runs, run it
 * again as often as needed. Return: 0, or an exit status after a message if it could not start.
 */
int measure_suite(struct measurement *measurement, const struct cli_call *call, bool learn_noise);
/* Say what could vary, and how often the command ran. */
void measure_add_notes(const struct measurement *measurement, struct gate *gate);
void measure_release(struct measurement *measurement);

#endif
