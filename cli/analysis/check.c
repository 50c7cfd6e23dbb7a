/* steadycount check: run a command under stable conditions, and compare it with its baseline. */
#include <errno.h>
#include <steadycount/stable.h>

#include "analysis/gate.h"
#include "analysis/run.h"
#include "base/error.h"
#include "base/file.h"
#include "child.h"
#include "output.h"
#include "render/progress.h"
#include "render/readings.h"
#include "tools/baseline/cost.h"

static const char *path;
static int source;
static bool update;
static struct stat_analysis conditions;
static struct gate gate = { .limit = STEADY_DEFAULT_LIMIT, .top = GATE_DEFAULT_TOP };

static const struct cli_option options[] = {
	{ "baseline", 0, "FILE", "the baseline file, to keep in version control", .text = &path },
	{ "name", 0, "NAME", "the entry in that file", .text = &gate.name },
	{ "update", 0, NULL, "record this run as the baseline", .flag = &update },
	GATE_OPTIONS(gate),
	{ "env", 0, "NAME[=VALUE]", "also pass this variable", .list = &conditions.env },
	{ "seed", 0, "N", "make the command's random bytes follow from N",
	  .number = &conditions.seed, .maximum = INT64_MAX, .given = &conditions.seeded },
	{ "source", 0, "SOURCE",
	  "what counts; pmu fixes only the environment, and names no functions", .choice = &source,
	  .choices = cli_sources },
	{ 0 },
};

struct check {
	struct steady_baselines *baselines;
	struct steady_set *set;
	struct steady_cost *cost, *stored;
	struct steady_error error;
	int exit_status; /* the command's */
};

static int prepare(struct check *check)
{
	bool translated = source != STEADY_SOURCE_PMU;
	const struct steady_options request = {
		.size = sizeof(request),
		.source = translated ? STEADY_SOURCE_TRANSLATOR : STEADY_SOURCE_PMU,
		.scope = STEADY_SCOPE_COMMAND,
		.profile = translated,
		.stable = translated,
		.seeded = conditions.seeded,
		.seed = conditions.seed,
		.dedicated = true,
	};
	struct steady_error *error = &check->error;

	conditions.stable = translated;
	progress_during("reading the baselines");
	if (baselines_check_name(gate.name, error) < 0 ||
	    !(check->baselines = steady_baselines_open(path, error)) ||
	    (update && file_check_replaceable(path, error) < 0) ||
	    !(conditions.environment = steady_stable_environment(conditions.env.items, error)))
		return cli_report(CLI_USAGE, error);
	check->set = steady_open(translated ? STEADY_COST_EVENTS : "instructions", &request, error);
	return check->set ? 0 : cli_report(cli_status_of(error), error);
}

/* Return: 0, or an exit status if the command could not be started. */
static int measure(struct check *check, char *const argv[])
{
	struct steady_reading forecast;
	int failure;

	steady_forecast(check->set, 0, &forecast);
	if (forecast.status == STEADY_MISSING) {
		error_set(&check->error, ENODATA, forecast.cause, "cannot count instructions: %s",
			  forecast.detail);
		error_set_remedy(&check->error, "%s", forecast.remedy);
		return 0;
	}
	failure = child_spawn(check->set, argv, conditions.environment);
	if (failure) {
		error_set(&check->error, ENOEXEC, "command-failed", "nothing was measured");
		return failure;
	}
	check->exit_status = child_wait(check->set);
	check->cost = run_cost(&conditions, check->set, argv);
	return 0;
}

static bool record(struct check *check)
{
	if (steady_baselines_put(check->baselines, gate.name, check->cost, &check->error) < 0 ||
	    steady_baselines_save(check->baselines, &check->error) < 0)
		return false;
	gate.recorded = check->cost;
	return true;
}

/* Return: whether there is a verdict. */
static bool judge(struct check *check)
{
	struct steady_error *error = &check->error;

	if (check->exit_status || child_interruption) {
		if (check->exit_status)
			error_set(error, ECANCELED, "command-failed",
				  "the command failed, with status %d", check->exit_status);
		else
			error_set(error, EINTR, "interrupted", "the command was interrupted");
		return false;
	}
	if (steady_cost_error(check->cost)) {
		*error = *steady_cost_error(check->cost);
		return false;
	}
	check->stored = steady_baselines_find(check->baselines, gate.name, check->cost, error);
	if (check->stored)
		gate.comparison = steady_compare(check->stored, check->cost, gate.limit, error);
	else if (error->code == ENOENT)
		error_set_remedy(error, "record it with --update");
	return update ? record(check) : gate.comparison != NULL;
}

static json_t *begin_json(struct check *check)
{
	json_t *json = json_document("check");
	struct steady_reading readings[2];

	json_add_text(json, "name", gate.name);
	json_add_text(json, "baseline", path);
	steady_read_all(check->set, readings);
	readings_json(json, readings, steady_size(check->set));
	if (check->cost) {
		struct profile_rows rows = run_rows(check->cost->profile, false);

		json_add_count(json, "exit_status", check->exit_status);
		run_add_conditions(json, &conditions, check->set, check->cost);
		profile_json(json, &rows);
	}
	return json;
}

static int check_command(struct check *check, struct cli_call *call)
{
	int failure = measure(check, call->argv), status;
	char *variations;

	if (failure && call->view.format == CLI_TABLE && !call->has_output)
		return failure;
	progress_during("comparing with the baseline");
	variations = check->cost ? run_variations(check->set) : NULL;
	if (!check->cost || !judge(check))
		gate.error = &check->error;
	/* A pass needs no excuse. */
	if (gate.recorded || (gate.comparison && !gate.comparison->passed))
		gate.note = variations;
	status = gate_finish(&gate, call, call->view.format == CLI_JSON ? begin_json(check) : NULL);
	free(variations);
	if (gate.error && check->error.code == EINVAL)
		return CLI_USAGE;
	return failure ?: status;
}

static int run(struct cli_call *call)
{
	struct check check = { 0 };
	int status;

	if (!path || !gate.name)
		return cli_usage_error(call, "%s is needed",
				       path ? "--name NAME" : "--baseline FILE");
	if (conditions.seeded && source == STEADY_SOURCE_PMU)
		return cli_usage_error(call, "--seed needs the translator, not --source pmu");
	status = cli_spare_input(path) ?: prepare(&check) ?: check_command(&check, call);
	steady_comparison_free(gate.comparison);
	steady_cost_free(check.stored);
	steady_cost_free(check.cost);
	steady_close(check.set);
	steady_baselines_close(check.baselines);
	steady_stable_environment_free(conditions.environment);
	return status;
}

CLI_COMMAND(check) = {
	.name = "check",
	.summary = "fail if a command takes more instructions than its baseline",
	.usage = "--baseline FILE --name NAME [OPTION...] -- COMMAND [ARGUMENT...]",
	.description = "Run COMMAND once as stat --stable does, compare its instructions and "
		       "rep-iterations with the baseline NAME, and list the functions that grew. "
		       "With --update, record the run instead.\n"
		       "The result goes to standard error. The exit status is 1 if a count grew by "
		       "more than the limit, and 125 if the command failed, was not counted in "
		       "full, or has no baseline for this architecture, source and CPU profile.",
	.examples = "steadycount check --baseline perf.json --name seq --update -- seq 1000\n"
		    "steadycount check --baseline perf.json --name seq -- seq 1000",
	.options = options,
	.formats = CLI_MARKDOWN,
	.runs_command = true,
	.always_stderr = true,
	.min_operands = 1,
	.run = run,
};
