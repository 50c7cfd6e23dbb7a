/* The options of perf stat that stat takes, and what to use for those that it lacks. */
#ifndef CLI_PERF_OPTIONS_H
#define CLI_PERF_OPTIONS_H

#include "command.h"

struct perf_options {
	const char *separator;
	bool json;
	struct cli_list details; /* an item for each -d */
};

#define PERF_LACKED(name, letter, advice)                     \
	{                                                     \
		name, letter, NULL, NULL, .refusal = (advice) \
	}
#define PERF_SUMS "there are no sums by core, die, socket or node; -A gives a row for each CPU"
#define PERF_METRICS \
	"metrics are shown whenever their events are counted: name those with -e, or add -d"
#define PERF_NUMBERS "the table always groups digits; for plain numbers use -x, or --csv"
#define PERF_HOOKS "run that command before or after steadycount; for a gate, see check --prepare"

/* Rows for a table of options, which store into the static @perf and the bool @per_cpu. */
/* clang-format off */
#define PERF_OPTIONS(perf, per_cpu) \
	{ "field-separator", 'x', "SEPARATOR", "write the columns of perf stat -x", \
	  .text = &(perf).separator }, \
	{ "json-output", 'j', NULL, "write the lines of perf stat -j", .flag = &(perf).json }, \
	{ "detailed", 'd', NULL, "add cache events, as perf stat does; repeat it for more", \
	  .list = &(perf).details }, \
	{ "no-aggr", 'A', NULL, "the same as --per-cpu", .flag = &(per_cpu) }, \
	PERF_LACKED("interval-print", 'I', "stat reports once; to read at an interval, use " \
		    "steadycount watch -I MILLISECONDS, with --csv or --json for a script"), \
	PERF_LACKED("interval-count", 0, "use steadycount watch -I MILLISECONDS -n INTERVALS"), \
	PERF_LACKED("interval-clear", 0, "use steadycount watch, which redraws its table"), \
	PERF_LACKED("timeout", 0, "use -- timeout SECONDS COMMAND; or with -p or -a, " \
		    "-- sleep SECONDS"), \
	PERF_LACKED("no-inherit", 'i', "a command's children are always counted; " \
		    "--per-process gives each a row"), \
	PERF_LACKED("group", 'g', "group events in braces, as in -e '{cycles,instructions}'"), \
	PERF_LACKED("null", 'n', "to take the time alone, use -e duration_time"), \
	PERF_LACKED("verbose", 'v', "steadycount plan and steadycount doctor say how events " \
		    "are counted"), \
	PERF_LACKED("sync", 'S', "run sync before steadycount"), \
	PERF_LACKED("log-fd", 0, "use -o /dev/fd/N"), \
	PERF_LACKED("all-user", 0, "put :u after each event; hardware events have it already"), \
	PERF_LACKED("all-kernel", 0, "put :k after each event"), \
	PERF_LACKED("no-scale", 0, "an estimate is always marked as one; --rerun avoids them"), \
	PERF_LACKED("table", 0, "-r N gives the median and the range of the runs"), \
	PERF_LACKED("metrics", 'M', PERF_METRICS), \
	PERF_LACKED("metric-only", 0, PERF_METRICS), \
	PERF_LACKED("topdown", 0, PERF_METRICS), \
	PERF_LACKED("transaction", 'T', PERF_METRICS), \
	PERF_LACKED("big-num", 'B', PERF_NUMBERS), \
	PERF_LACKED("no-big-num", 0, PERF_NUMBERS), \
	PERF_LACKED("per-core", 0, PERF_SUMS), \
	PERF_LACKED("per-die", 0, PERF_SUMS), \
	PERF_LACKED("per-socket", 0, PERF_SUMS), \
	PERF_LACKED("per-node", 0, PERF_SUMS), \
	PERF_LACKED("pre", 0, PERF_HOOKS), \
	PERF_LACKED("post", 0, PERF_HOOKS)
/* clang-format on */

static inline bool perf_form(const struct perf_options *perf)
{
	return perf->separator || perf->json;
}

/* Refuse a second format, and set that of @call. Return: 0, or CLI_USAGE after a message. */
int perf_choose_format(struct cli_call *call, struct perf_options *perf);
/*
 * Return: @events, or else the usual ones for @options, with those that -d adds; to free().
 * Store in @named how many of them are @events.
 */
char *perf_detailed_events(const struct perf_options *perf, const char *events,
			   const struct steady_options *options, size_t *named);

#endif
