/* steadycount check: run a command under stable conditions, and compare it with its baseline. */
#include <errno.h>
#include <unistd.h>

#include "analysis.h"
#include "analysis/against.h"
#include "analysis/gate.h"
#include "analysis/measure.h"
#include "analysis/run.h"
#include "analysis/test_program.h"
#include "base/error.h"
#include "base/file.h"
#include "base/utf8.h"
#include "child.h"
#include "render/draft.h"
#include "render/progress.h"
#include "render/readings.h"

static const char *path;
static bool is_test;
static struct against against;
static struct measurement measurement;
static struct gate gate = { .rules.how_to_update = "run the same check with --update" };

static const struct cli_option options[] = {
	{ "baseline", 0, "FILE", "the baseline file, to keep in version control", .text = &path },
	{ "name", 0, "NAME", "gate the whole command as this entry, and not each of its spans",
	  .text = &measurement.name },
	{ "suite", 0, "NAME", "what the spans' entries belong to (default: the program's path)",
	  .text = &measurement.suite_name },
	{ "update", 0, NULL, "record this run as the baseline", .flag = &gate.rules.update },
	{ "prune", 0, NULL, "with --update: delete the suite's entries that did not run",
	  .flag = &gate.rules.prune },
	{ "test", 0, NULL,
	  "the command is a test: keep its environment and exit status, need no spans, and obey "
	  "STEADYCOUNT_UPDATE",
	  .flag = &is_test },
	AGAINST_OPTIONS(against),
	GATE_OPTIONS(gate),
	MEASURE_OPTIONS(measurement),
	{ 0 },
};

static int check_options(struct cli_call *call)
{
	if (!path && !against.revision)
		return cli_usage_error(call, "--baseline FILE is needed, or --against REVISION");
	if (against.revision && (path || gate.rules.update || measurement.suite_name))
		return cli_usage_error(call, "--against keeps no baseline, so it takes no "
					     "--baseline, --update, --suite or --test");
	if (against.revision && (!*against.revision || *against.revision == '-'))
		return cli_usage_error(call, "--against takes a branch, a tag or a commit");
	if (against.build && !against.revision)
		return cli_usage_error(call, "--build needs --against");
	if (gate.rules.prune && !gate.rules.update)
		return cli_usage_error(call, "--prune needs --update");
	if (measurement.name && (gate.rules.prune || measurement.suite_name))
		return cli_usage_error(call,
				       "--%s is for the spans of a suite, so it takes no --name",
				       gate.rules.prune ? "prune" : "suite");
	if (measurement.name && !utf8_is_valid(measurement.name))
		return cli_usage_error(call, "--name must be UTF-8 text");
	gate.name = measurement.name;
	return 0;
}

static bool keep_waiting(const char *file)
{
	static bool said;

	if (!said)
		cli_warn("waiting to update %s, as another process is updating its folder", file);
	said = true;
	return !child_interruption;
}

static int open_baselines(struct steady_baselines **baselines)
{
	struct steady_error error;

	progress_during("reading the baselines");
	steady_baselines_on_wait(keep_waiting);
	*baselines = steady_baselines_open(path, &error);
	if (!*baselines || (gate.rules.update && file_check_replaceable(path, &error) < 0))
		return cli_report(CLI_USAGE, &error);
	return 0;
}

/* A check that forgot the seed would compare counts that differ by chance. */
static void recall_seed(struct steady_baselines *baselines, char *const argv[])
{
	struct stat_analysis *conditions = &measurement.conditions;
	struct steady_cost *like = measure_key(&measurement, argv);
	char *seed = steady_baselines_recall(baselines, measurement.name, like, STEADY_SEED);

	if (seed && !conditions->seeded) {
		conditions->seeded = true;
		conditions->seed = strtoull(seed, NULL, 10);
		gate_add_note(&gate,
			      draft_format("Random bytes follow from the baseline's seed, %llu.",
					   (unsigned long long)conditions->seed));
	}
	free(seed);
	steady_cost_free(like);
}

static json_t *begin_json(void)
{
	size_t count = steady_size(measurement.set);
	struct steady_reading *readings = cli_need(calloc(count, sizeof(*readings)));
	json_t *json = json_document("check");

	json_add_text(json, "name", measurement.name);
	json_add_text(json, "baseline", path);
	steady_read_all(measurement.set, readings);
	if (!measurement.whole)
		child_blame_start(readings, count);
	for (size_t i = 0; measurement.name && !steady_cost_error(measurement.whole) && i < count;
	     i++) {
		/* These are what was judged: a function's share, or the median of several runs. */
		uint64_t value;

		if (steady_cost_count(measurement.whole, readings[i].event, &value) == 0)
			readings[i].value = value;
	}
	readings_json(json, readings, count);
	free(readings);
	if (measurement.whole) {
		struct profile_rows rows = run_rows(steady_cost_profile(measurement.whole), false);

		json_add_count(json, "exit_status", measurement.exit_status);
		run_add_conditions(json, &measurement.conditions, measurement.set,
				   measurement.whole);
		profile_json(json, &rows);
	}
	return json;
}

/*
 * With no file to judge by, a run would be wasted. It is not if the command is a test, which may
 * need no baseline, or if its counts are to be written out with the verdict.
 */
static bool run_is_futile(const struct cli_call *call)
{
	return !gate.rules.update && !is_test && !gate.bencher && call->view.format != CLI_JSON &&
	       access(path, F_OK) < 0 && errno == ENOENT;
}

static int refuse_without_file(struct cli_call *call)
{
	struct steady_error *why = &measurement.error;

	error_set(why, ENOENT, "no-baseline", "the baseline file %s does not exist", path);
	error_set_remedy(why, "to record it, %s", gate.rules.how_to_update);
	gate.error = why;
	return gate_finish(&gate, call, NULL);
}

static int check_with_baselines(struct steady_baselines *baselines, struct cli_call *call)
{
	int failure = measure_suite(&measurement, call, gate.rules.update), status;
	struct steady_error unsaved;

	if (is_test && measurement.whole && !test_program_has_costs(&measurement, &gate.rules))
		return measurement.exit_status;
	if (!measurement.set || (failure && call->view.format == CLI_TABLE && !call->has_output))
		return failure;
	progress_during("comparing with the baseline");
	if (measurement.suite)
		gate.report =
			cli_need(steady_gate_suite(baselines, measurement.suite, &gate.rules));
	if (!measurement.suite)
		gate.error = &measurement.error;
	else if (steady_baselines_save(baselines, &unsaved) < 0)
		gate.error = &unsaved;
	measure_add_notes(&measurement, &gate);
	status = gate_finish(&gate, call, call->view.format == CLI_JSON ? begin_json() : NULL);
	gate.error = NULL;
	return failure ?: (is_test ? measurement.exit_status : 0) ?: status;
}

static int check_against(struct cli_call *call)
{
	int failure = against_judge(&against, &measurement, &gate, call), status;
	json_t *json = NULL;

	if (call->view.format == CLI_JSON) {
		json = failure ? json_document("check") : begin_json();
		against_add_json(&against, json);
	}
	measure_add_notes(&measurement, &gate);
	status = gate_finish(&gate, call, json);
	against_release(&against);
	return failure ?: status;
}

static int check_by_file(struct cli_call *call)
{
	struct steady_baselines *baselines = NULL;
	int status = open_baselines(&baselines);

	if (!status && run_is_futile(call)) {
		status = refuse_without_file(call);
	} else if (!status) {
		recall_seed(baselines, call->argv);
		status = check_with_baselines(baselines, call);
	}
	steady_baselines_close(baselines);
	return status;
}

static int run(struct cli_call *call)
{
	int status = is_test ? test_program_begin(call, &path, &gate.rules) : 0;

	test_program_add_variables(&measurement, is_test);
	status = status ?: check_options(call);
	status = status ?: gate_begin(&gate, call, (const char *[]){ path, NULL });
	status = status ?: measure_begin(&measurement, call, &gate);
	status = status ?: against.revision ? check_against(call) : check_by_file(call);
	gate_release(&gate);
	measure_release(&measurement);
	return status;
}

const struct cli_command check_command = {
	.name = "check",
	.summary = "fail if a command or one of its benchmarks costs more than its baseline",
	.usage = "--baseline FILE [--name NAME] [OPTION...] -- COMMAND [ARGUMENT...]\n"
		 "--against REVISION [--build COMMAND] [OPTION...] -- COMMAND [ARGUMENT...]",
	.description =
		"Run COMMAND as stat --stable does, compare its instructions, rep-iterations "
		"and model-cycles with the baseline, and name the functions to blame. With "
		"--name, the whole command is one entry; without, each of its spans is.\n"
		"With --update, record the run instead. A command that used threads, clocks or "
		"random bytes is then run a few more times, to learn how far its counts "
		"move.\n"
		"With --against, there is no baseline. The working tree and its merge base with "
		"REVISION are copied to a temporary folder, and each is built and run there. "
		"Files that git ignores are not copied, and the checkout is only read.\n"
		"The result goes to standard error. The exit status is 1 if a count grew by "
		"more than its limit, and 125 if the command failed, was not counted in "
		"full, or has no baseline that it can be compared with.",
	.examples = "steadycount check --baseline perf.json --name seq --update -- seq 1000\n"
		    "steadycount check --baseline perf.json --name seq -- seq 1000",
	.options = options,
	.formats = CLI_MARKDOWN,
	.runs_command = true,
	.always_stderr = true,
	.min_operands = 1,
	.run = run,
};
