/* steadycount stat: count a command, a process or whole CPUs, and report once. */
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/units.h"
#include "child.h"
#include "output.h"
#include "perf_options.h"
#include "program.h"
#include "render/progress.h"
#include "render/stat.h"
#include "scope.h"
#include "stat_analysis.h"

#define MAX_REPEATS 100000
#define DEFAULT_TOP 20
#define TARGET_POLL_NS 50000000 /* for a target that no descriptor stands for */

static const char *events;
static int source;
static uint64_t repeats, delay_ms;
static bool rerun, per_thread, per_process, top_given;
static size_t named_events; /* how many of the first readings -e asked for */
static struct scope_options scope;
static struct perf_options perf;
static struct stat_analysis analysis = { .top = DEFAULT_TOP };

static const char *const by_words[] = { "", "function", "line", "stack", NULL };

static const struct cli_option options[] = {
	{ "events", 'e', "LIST",
	  "count these events, separated by commas; by default, a useful set for this machine",
	  .events = &events },
	{ "source", 0, "SOURCE", "what counts hardware events; auto prefers a PMU that works",
	  .choice = &source, .choices = cli_sources },
	{ "rerun", 0, NULL, "run the command as often as it takes to count every event in full",
	  .flag = &rerun },
	{ "repeat", 'r', "N", "measure N times, and give the median and the spread",
	  .number = &repeats, .minimum = 1, .maximum = MAX_REPEATS },
	{ "delay", 'D', "MS", "begin counting after MS milliseconds; not for the translator",
	  .number = &delay_ms },
	SCOPE_OPTIONS(scope),
	{ "per-thread", 0, NULL, "add a row for each thread", .flag = &per_thread },
	{ "per-process", 0, NULL, "add a row for each program that the command runs",
	  .flag = &per_process },
	{ "stable", 0, NULL,
	  "fix the environment, address layout and CPU model, so that the count repeats",
	  .flag = &analysis.stable },
	{ "real-timing", 0, NULL,
	  "with --stable, let threads run in parallel, on the real clock and the real machine",
	  .flag = &analysis.real_timing },
	{ "env", 0, "NAME[=VALUE]", "with --stable, also pass this variable",
	  .list = &analysis.env },
	{ "seed", 0, "N", "make the command's random bytes follow from N", .number = &analysis.seed,
	  .maximum = INT64_MAX, .given = &analysis.seeded },
	{ "by", 0, "WHAT", "also show where the work was done", .choice = &analysis.by,
	  .choices = by_words },
	{ "only", 0, "FUNCTION", "count only the work done while FUNCTION is on the stack",
	  .text = &analysis.only },
	{ "top", 0, "N", "with --by, show the N costliest rows in the table (default 20)",
	  .number = &analysis.top, .minimum = 1, .given = &top_given },
	{ "callgrind", 0, "FILE", "write a profile for KCachegrind and callgrind_annotate",
	  .text = &analysis.callgrind },
	{ "flamegraph", 0, "FILE", "write a flame graph, as one HTML page",
	  .text = &analysis.flamegraph },
	{ "folded", 0, "FILE",
	  "write folded stacks of the first event, for speedscope and flamegraph.pl",
	  .text = &analysis.folded },
	PERF_OPTIONS(perf, scope.per_cpu),
	{ 0 },
};

/* Return: the first option given that asks for the code behind stat_analysis.h, or NULL. */
static const char *analysis_option(void)
{
	return analysis.stable	     ? "--stable"
	       : analysis.seeded     ? "--seed"
	       : analysis.by	     ? "--by"
	       : analysis.only	     ? "--only"
	       : analysis.callgrind  ? "--callgrind"
	       : analysis.flamegraph ? "--flamegraph"
	       : analysis.folded     ? "--folded"
				     : NULL;
}

static bool needs_stacks(void)
{
	return analysis.by == STAT_BY_STACK || analysis.only || analysis.callgrind ||
	       analysis.flamegraph || analysis.folded;
}

static int check_files(const struct cli_call *call)
{
	const char *files[] = { analysis.callgrind, analysis.flamegraph, analysis.folded };

	for (size_t i = 0; i < sizeof(files) / sizeof(*files); i++) {
		if (files[i] && (cli_file_check(files[i]) || cli_spare_file(files[i])))
			return CLI_USAGE;
		for (size_t earlier = 0; files[i] && earlier < i; earlier++) {
			if (files[earlier] && file_is_same(files[earlier], files[i]))
				return cli_usage_error(call, "%s is named for two profiles",
						       files[i]);
		}
	}
	return 0;
}

static int check_options(const struct cli_call *call, bool counts_command)
{
	const char *translated = per_process ? "--per-process" : analysis_option();

	if (analysis.env.count && !analysis.stable)
		return cli_usage_error(call, "--env needs --stable; without it, the command gets "
					     "your whole environment");
	if (analysis.real_timing && !analysis.stable)
		return cli_usage_error(call, "--real-timing needs --stable; without it, timing is "
					     "always real");
	if (top_given && !analysis.by)
		return cli_usage_error(call, "--top needs --by");
	if ((rerun || repeats > 1) && !call->argc)
		return cli_usage_error(call, "%s needs a command to run again",
				       rerun ? "--rerun" : "--repeat");
	if (translated && !counts_command)
		return cli_usage_error(call,
				       "%s is for a command that steadycount starts, so it cannot "
				       "go with -p, -t, --whole-cpu, -a or --cgroup",
				       translated);
	if (translated && source == STEADY_SOURCE_PMU)
		return cli_usage_error(call, "%s needs the translator, not --source pmu",
				       translated);
	if (per_thread && !counts_command && !scope.tasks.count)
		return cli_usage_error(call, "--per-thread needs a command or -p");
	if (repeats > 1 && scope.tasks.count > 1)
		return cli_usage_error(call, "--repeat takes one target, as medians do not add up");
	if (analysis.by && perf_form(&perf))
		return cli_usage_error(call,
				       "perf's forms have no room for --by; use --csv or --json");
	if (analysis.only && (per_thread || per_process || scope.per_cpu || repeats > 1))
		return cli_usage_error(call, "--only cannot go with --repeat, --per-thread, "
					     "--per-process or --per-cpu");
	return check_files(call);
}

static int make_request(struct cli_call *call, struct steady_options *request)
{
	*request = (struct steady_options){
		.source = source,
		.rerun = rerun,
		.repeats = repeats,
		.delay_ms = delay_ms,
		.per_thread = per_thread,
		.per_process = per_process,
		.stable = analysis.stable,
		.real_timing = analysis.real_timing,
		.seeded = analysis.seeded,
		.seed = analysis.seed,
		.stacks = needs_stacks(),
		.profile = analysis.by == STAT_BY_LINE || (analysis.by && !needs_stacks()),
	};
	/* The translator does not know which CPU it is on, so its events would give no rows. */
	if (scope.per_cpu && !events && !source && !per_thread && !per_process &&
	    !analysis_option())
		request->source = STEADY_SOURCE_PMU;
	if (perf_choose_format(call, &perf) || scope_apply(call, &scope, request))
		return CLI_USAGE;
	return check_options(call, request->scope == STEADY_SCOPE_COMMAND);
}

static int start(struct steady_targets *targets)
{
	struct steady_error error;
	int ret = steady_targets_start(targets);

	if (ret == 0)
		return 0;
	steady_explain(ret, &error);
	return cli_report(CLI_UNMEASURED, &error);
}

static void wait_for_targets(struct steady_targets *targets)
{
	const struct timespec pause = { .tv_nsec = TARGET_POLL_NS };
	sigset_t all, before;

	progress_during("counting; Ctrl-C ends it");
	/* Signals arrive only inside ppoll(), so that none is lost just before it. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	while (!child_interruption && !steady_targets_ended(targets)) {
		struct pollfd target = { .fd = steady_targets_fd(targets), .events = POLLIN };

		ppoll(&target, 1, target.fd < 0 && scope.tasks.count ? &pause : NULL, &before);
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
}

/* Count something other than the command. Return: as run_once(). */
static int run_beside(struct stat_result *result, int *status)
{
	int failure = 0, pid;

	/* A delay runs from the command's start; without one, its first work must not be missed. */
	if (!delay_ms)
		failure = start(result->targets);
	if (!failure && *result->argv)
		failure = child_spawn_uncounted(result->argv, &pid);
	if (!failure && delay_ms)
		failure = start(result->targets);
	if (failure)
		return failure;
	if (*result->argv)
		*status = child_wait_uncounted();
	else
		wait_for_targets(result->targets);
	steady_targets_stop(result->targets);
	return 0;
}

/* Store the command's exit status. Return: 0, or an exit status if it could not be started. */
static int run_once(struct stat_result *result, int *status)
{
	int failure;

	if (result->times_only)
		return run_beside(result, status);
	failure = child_spawn(result->set, result->argv, analysis.environment);
	if (!failure)
		*status = child_wait(result->set);
	return failure;
}

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

/* Keep the first failure of the command. Return: as run_once(). */
static int run_all(struct stat_result *result)
{
	/* Each run should read the same input, which a file allows and a pipe does not. */
	off_t input = rerun || repeats > 1 ? lseek(STDIN_FILENO, 0, SEEK_CUR) : -1;
	uint64_t start_ns = now_ns();

	for (unsigned runs = 1;; runs++) {
		int status = 0, failure = run_once(result, &status);

		if (failure)
			return failure;
		result->run_ns = (now_ns() - start_ns) / runs;
		result->ran = true;
		if (!result->status) {
			result->status = status;
			result->signal = child_fatal_signal();
		}
		if (!steady_targets_next_run(result->targets) || child_interruption)
			return 0;
		steady_runs(result->set, &result->runs);
		progress_note("runs", result->runs.done,
			      (size_t)result->runs.passes * result->runs.repeats);
		if (input >= 0)
			lseek(STDIN_FILENO, input, SEEK_SET);
	}
}

/* Store the forecasts as the readings. Return: whether any event can be counted. */
static bool forecast(struct stat_result *result)
{
	for (size_t i = 0; i < result->count; i++)
		if (steady_targets_forecast(result->targets, i, &result->readings[i]) == 0 &&
		    result->readings[i].status != STEADY_MISSING)
			return true;
	return false;
}

static void read_result(struct stat_result *result)
{
	steady_targets_read_all(result->targets, result->readings);
	steady_runs(result->set, &result->runs);
	stat_read_spans(result);
	for (size_t i = 0; i < STAT_SPLITS; i++)
		result->part_counts[i] =
			steady_targets_part_count(result->targets, stat_splits[i].kind);
}

static bool fell_short(const struct stat_result *result)
{
	for (size_t i = 0; i < named_events; i++)
		if (result->readings[i].status == STEADY_MISSING ||
		    result->readings[i].status == STEADY_PARTIAL)
			return true;
	return !result->ran;
}

static int write_result(struct cli_call *call, struct stat_result *result)
{
	json_t *json = NULL;
	bool analysed = analysis_option() && result->ran;
	int status = 0;

	if (analysed) {
		progress_during("naming functions");
		status = program_analyser()->read(&analysis, result);
	}
	if (perf_form(&perf))
		stat_write_perf(result, perf.separator, call->view.out);
	else if (call->view.format == CLI_JSON)
		json = stat_begin_json(result);
	else if (call->view.format == CLI_TABLE)
		stat_write_table(result, &call->view);
	else if (!(analysed && analysis.by))
		stat_write_csv(result, call->view.out);
	if (analysed)
		status = program_analyser()->end(&analysis, call, result, json) ?: status;
	else if (json)
		json_write(call->view.out, json);
	return status;
}

static int measure(struct cli_call *call, struct stat_result *result)
{
	int failure = 0, late_failure = 0;

	if (forecast(result)) {
		scope_mark_children(&scope);
		failure = run_all(result);
		if (failure && result->times_only && !result->ran)
			steady_targets_stop(result->targets);
		read_result(result);
		scope_check_children(call, &scope);
		result->start_failure = child_start_failure();
		if (!result->ran)
			child_blame_start(result->readings, result->count);
	}
	/* On a terminal, the message has said all; but a file must not keep an older result. */
	if (!failure || result->ran || call->view.format != CLI_TABLE || call->has_output)
		late_failure = write_result(call, result);
	if (result->status || failure)
		return result->status ? result->status : failure;
	return fell_short(result) ? CLI_UNMEASURED : late_failure;
}

static int prepare_analysis(void)
{
	if (!program_analyser())
		return cli_fail(CLI_UNMEASURED, "%s needs a build with STEADYCOUNT_ANALYSIS on",
				analysis_option());
	return program_analyser()->begin(&analysis);
}

static bool holds(struct steady_targets *targets, const char *event)
{
	struct steady_reading reading;

	return steady_read(steady_targets_set(targets, 0), event, &reading) == 0;
}

struct implied_events {
	struct steady_targets *targets;
	struct draft list;
	bool any;
};

static void imply(const struct steady_event_info *event, void *context)
{
	struct implied_events *implied = context;

	if (holds(implied->targets, event->name))
		return;
	fprintf(implied->list.out, ",%s", event->name);
	implied->any = true;
}

/*
 * Stacks need instructions, and a table needs the parts of model-cycles to split it by cause.
 * Return: @targets, opened again if @list lacks any of those; or NULL.
 */
static struct steady_targets *add_implied(struct steady_targets *targets, const char *list,
					  bool for_table, const struct steady_options *request,
					  struct steady_error *error)
{
	struct implied_events implied = { .targets = targets };

	fputs(list, draft_open(&implied.list));
	if (request->stacks)
		imply(&(struct steady_event_info){ .name = "instructions" }, &implied);
	if (for_table && holds(targets, STAT_MODEL_CYCLES))
		steady_list(STAT_CAUSE_PREFIX "*", request, imply, &implied, NULL);
	draft_close(&implied.list);
	if (implied.any) {
		steady_targets_close(targets);
		targets = steady_targets_open(implied.list.text, request, &scope.tasks, error);
	}
	free(implied.list.text);
	return targets;
}

static struct steady_targets *open_targets(const struct steady_options *request, bool for_table,
					   struct steady_error *error)
{
	char *detailed = perf.details.count
				 ? perf_detailed_events(&perf, events, request, &named_events)
				 : NULL;
	struct steady_targets *targets =
		steady_targets_open(detailed ?: events, request, &scope.tasks, error);

	if (targets && events && !detailed)
		named_events = steady_size(steady_targets_set(targets, 0));
	if (targets && (detailed || events))
		targets = add_implied(targets, detailed ?: events, for_table, request, error);
	free(detailed);
	return targets;
}

static int run(struct cli_call *call)
{
	struct stat_result result = { .argv = call->argv, .left_out = &scope.left_out };
	struct steady_options request;
	struct steady_error error;
	int status = make_request(call, &request);

	if (!status && analysis_option())
		status = prepare_analysis();
	if (status)
		return status;
	/* A shell starts its background jobs with SIGINT ignored, and still ends them with it. */
	if (!call->argc)
		signal(SIGINT, SIG_DFL);
	child_catch_signals();
	progress_during("opening counters");
	result.targets =
		open_targets(&request, call->view.format == CLI_TABLE && !perf_form(&perf), &error);
	progress_erase();
	if (!result.targets)
		return cli_report(cli_status_of(&error), &error);
	result.set = steady_targets_set(result.targets, 0);
	result.default_events = !events;
	result.asked_parts = scope.per_cpu << STEADY_PART_CPU | per_thread << STEADY_PART_THREAD |
			     per_process << STEADY_PART_PROCESS;
	result.times_only = request.scope != STEADY_SCOPE_COMMAND;
	result.count = steady_size(result.set);
	result.readings = cli_need(calloc(result.count + 1, 2 * sizeof(*result.readings)));
	result.part_readings = result.readings + result.count;
	status = measure(call, &result);
	free(result.readings);
	free(result.spans);
	free(result.span_readings);
	steady_targets_close(result.targets);
	return status;
}

const struct cli_command stat_command = {
	.name = "stat",
	.summary = "count events for a command, a process or whole CPUs",
	.usage = "[OPTION...] -- COMMAND [ARGUMENT...]\n"
		 "[OPTION...] (-p PID | --whole-cpu CPUS | -a) [-- COMMAND...]",
	.description =
		"Run COMMAND once, and count it with its threads and children. Instructions are "
		"counted exactly even where there are no hardware counters. Each value has a "
		"status, and anything that was not counted in full has a reason and a remedy.\n"
		"With -p, -t, --whole-cpu, -a or --cgroup, count that instead: for as long as "
		"COMMAND runs, or else until the target ends or Ctrl-C.\n"
		"The result goes to standard error. The exit status is the command's own if it "
		"failed, and otherwise 125 if an event named with -e is missing or partial.",
	.examples = "steadycount stat -- ls -R /usr/include\n"
		    "# Exact instructions, and times from a second, native run\n"
		    "steadycount stat --rerun -e instructions,task-clock -- ls -R /usr/include\n"
		    "# Where do they go?\n"
		    "steadycount stat --by stack --flamegraph ls.html -- ls -R /usr/include\n"
		    "# A running process, for a second\n"
		    "steadycount stat -e task-clock,page-faults -p $$ -- sleep 1",
	.options = options,
	.formats = CLI_CSV,
	.runs_command = true,
	.always_stderr = true,
	.run = run,
};
