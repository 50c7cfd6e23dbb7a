/* The part of stat behind --stable, --env, --seed, --by and --callgrind: see handover.h. */
#ifndef CLI_STAT_ANALYSIS_H
#define CLI_STAT_ANALYSIS_H

#include "command.h"
#include "json/values.h"

enum stat_by {
	STAT_BY_NOTHING,
	STAT_BY_FUNCTION,
	STAT_BY_LINE,
};

/* stat has checked that these make sense together, and sets the matching steady_options. */
struct stat_analysis {
	bool stable, seeded, real_timing;
	uint64_t seed;
	struct cli_list env;
	int by;		       /* an enum stat_by */
	uint64_t top;	       /* rows to show in a table; JSON and CSV have them all */
	const char *callgrind; /* known to be writable */
	char **environment;    /* for the command; NULL for this process's own */
};

/* Before the run: set @analysis->environment. Return: 0, or an exit status after a message. */
__attribute__((weak)) int stat_analysis_begin(struct stat_analysis *analysis);

/*
 * After the run, and after stat has written its table: add to @json if the format is JSON,
 * else to @call->view.out. With --by and --csv, stat itself writes nothing. Also write the
 * callgrind file, and release the environment. Return: 0, or an exit status after a message.
 */
__attribute__((weak)) int stat_analysis_end(struct stat_analysis *analysis, struct cli_call *call,
					    struct steady_set *set, json_t *json);

#endif
