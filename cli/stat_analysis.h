/* The part of stat behind --stable, --seed and the options for profiles: see program.h. */
#ifndef CLI_STAT_ANALYSIS_H
#define CLI_STAT_ANALYSIS_H

#include "command.h"
#include "render/stat.h"

enum stat_by {
	STAT_BY_NOTHING,
	STAT_BY_FUNCTION,
	STAT_BY_LINE,
	STAT_BY_STACK,
};

/* stat has checked that these make sense together, and sets the matching steady_options. */
struct stat_analysis {
	bool stable, seeded, real_timing;
	uint64_t seed;
	struct cli_list env;
	int by;	      /* an enum stat_by */
	uint64_t top; /* rows to show in a table; JSON and CSV have them all */
	const char *only;
	const char *callgrind, *folded, *flamegraph; /* files, known to be writable */
	char **environment; /* for the command; NULL for this process's own */
	struct steady_profile *profile;
	struct steady_error shortfall; /* why the readings of --only are not counted */
};

/* Each step returns 0, or an exit status after a message. */
struct stat_analyser {
	/* Before the run: set @analysis->environment. */
	int (*begin)(struct stat_analysis *analysis);
	/* After the run: take the profile, and narrow the readings of @result for --only. */
	int (*read)(struct stat_analysis *analysis, struct stat_result *result);
	/*
	 * After stat has written its table: add to @call->view.out, or else add to @json and write
	 * that. With --by and --csv, stat itself writes nothing. Also write the files, and release
	 * @analysis.
	 */
	int (*end)(struct stat_analysis *analysis, struct cli_call *call,
		   const struct stat_result *result, json_t *json);
};

#endif
