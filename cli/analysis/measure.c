#include "analysis/measure.h"

#include <errno.h>
#include <fnmatch.h>
#include <steadycount/stable.h>
#include <string.h>
#include <unistd.h>

#include "analysis/cargo.h"
#include "analysis/repeat.h"
#include "analysis/run.h"
#include "base/error.h"
#include "child.h"
#include "render/draft.h"
#include "render/progress.h"

/* One run of the command. */
struct attempt {
	struct steady_set *set;
	struct steady_cost *whole;
	struct steady_suite *suite;
	int exit_status;
	struct steady_error error;
};

static bool lists(const char *events, const char *event)
{
	size_t length = strlen(event);

	for (const char *at = events; (at = strcasestr(at, event)); at++) {
		if ((at == events || at[-1] == ',') && (!at[length] || at[length] == ','))
			return true;
	}
	return false;
}

/* To name only instructions with -e is to ask for a run that pays for no model. */
static const char *usual_events(const struct measurement *measurement, const struct gate *gate)
{
	bool plain = gate->events;

	for (size_t i = 0; i < gate->limits.count; i++)
		plain &= lists(STEADY_COST_EVENTS, gate->limits.items[i].event);
	if (measurement->source == STEADY_SOURCE_PMU)
		return "instructions";
	return plain ? STEADY_COST_EVENTS : steady_gate_events();
}

static char *choose_events(const struct measurement *measurement, const struct gate *gate)
{
	struct draft list;

	fputs(usual_events(measurement, gate), draft_open(&list));
	for (size_t i = 0; i < gate->limits.count; i++) {
		fflush(list.out);
		if (!lists(list.text, gate->limits.items[i].event))
			fprintf(list.out, ",%s", gate->limits.items[i].event);
	}
	return draft_close(&list);
}

static const char *translator_option(const struct measurement *measurement)
{
	if (measurement->conditions.seeded)
		return "--seed";
	if (measurement->conditions.real_timing)
		return "--real-timing";
	return measurement->only ? "--only" : measurement->name ? NULL : "gating spans";
}

int measure_begin(struct measurement *measurement, struct cli_call *call, const struct gate *gate)
{
	struct stat_analysis *conditions = &measurement->conditions;
	struct steady_error error;

	conditions->stable = measurement->source != STEADY_SOURCE_PMU;
	if (!conditions->stable && translator_option(measurement))
		return cli_usage_error(call, "%s needs the translator, not --source pmu",
				       translator_option(measurement));
	measurement->events = choose_events(measurement, gate);
	conditions->environment = steady_stable_environment(conditions->env.items, &error);
	return conditions->environment ? 0 : cli_report(CLI_USAGE, &error);
}

static bool runs_other_programs(const char *program)
{
	static const char *const runners[] = {
		"python*", "pypy*", "pytest", "node*", "deno", "bun",	"ruby*",
		"perl*",   "lua*",  "php*",   "java",  "*sh",  "env",	"cargo",
		"go",	   "make",  "ctest",  "npm",   "npx",  "julia", "Rscript",
	};

	for (size_t i = 0; i < sizeof(runners) / sizeof(*runners); i++) {
		if (fnmatch(runners[i], basename(program), 0) == 0)
			return true;
	}
	return false;
}

static const char *within_working_directory(const char *path)
{
	char *folder = getcwd(NULL, 0);
	size_t length = folder ? strlen(folder) : 0;

	if (folder && strncmp(path, folder, length) == 0 && path[length] == '/')
		path += length + 1;
	free(folder);
	while (strncmp(path, "./", 2) == 0)
		path += 2;
	return path;
}

/*
 * Arguments mostly choose among one suite's benchmarks, and so are left out. Those of an
 * interpreter or a build tool say which suite it is, and --prune must not mistake one for another.
 */
static void set_suite(const struct measurement *measurement, struct steady_cost *cost,
		      char *const argv[])
{
	struct draft name;

	if (measurement->name)
		return;
	fputs(within_working_directory(argv[0]), draft_open(&name));
	for (size_t i = 1; runs_other_programs(argv[0]) && argv[i]; i++) {
		fprintf(name.out, " %s", within_working_directory(argv[i]));
		if (strcmp(argv[i], "--") == 0 ||
		    (*argv[i] != '-' && strpbrk(argv[i], "./") && argv[i - 1][0] != '-'))
			break;
	}
	draft_close(&name);
	steady_cost_set(cost, STEADY_SUITE, measurement->suite_name ?: name.text);
	free(name.text);
}

struct steady_cost *measure_key(const struct measurement *measurement, char *const argv[])
{
	struct steady_cost *cost = cli_need(steady_cost_new(0, 0));

	if (!measurement->conditions.stable)
		steady_cost_set(cost, STEADY_COUNTED_BY, steady_source_name(STEADY_SOURCE_PMU));
	run_set_conditions(cost, &measurement->conditions, argv);
	set_suite(measurement, cost, argv);
	return cost;
}

static struct steady_set *open_set(const struct measurement *measurement, unsigned disturbance,
				   struct steady_error *error)
{
	const struct stat_analysis *conditions = &measurement->conditions;
	const struct steady_options options = {
		.size = sizeof(options),
		.source = conditions->stable ? STEADY_SOURCE_TRANSLATOR : STEADY_SOURCE_PMU,
		.scope = STEADY_SCOPE_COMMAND,
		/* Only the first run's profile is kept. */
		.stacks = conditions->stable && (!disturbance || measurement->only),
		.stable = conditions->stable,
		.real_timing = conditions->real_timing,
		.disturbance = conditions->stable ? disturbance : 0,
		.seeded = conditions->seeded,
		.seed = conditions->seed,
		.dedicated = true,
	};

	return steady_open(measurement->events, &options, error);
}

static bool can_count(struct attempt *attempt)
{
	struct steady_reading forecast;

	steady_forecast(attempt->set, 0, &forecast);
	if (forecast.status != STEADY_MISSING)
		return true;
	error_set(&attempt->error, ENODATA, forecast.cause, "cannot count instructions: %s",
		  forecast.detail);
	error_set_remedy(&attempt->error, "%s", forecast.remedy);
	return false;
}

/* It must not use up the input that is meant for the command. */
static bool prepare(const char *command, struct steady_error *error)
{
	char *script;
	int pid, status;

	if (!command)
		return true;
	script = draft_format("exec </dev/null; %s", command);
	status = child_spawn_uncounted((char *[]){ "/bin/sh", "-c", script, NULL }, &pid)
			 ?: child_wait_uncounted();
	free(script);
	if (status)
		error_set(error, ECANCELED, "prepare-failed",
			  "the --prepare command failed, with status %d", status);
	return !status;
}

static void take_spans(const struct measurement *measurement, struct attempt *attempt)
{
	const struct steady_error *why = steady_cost_error(attempt->whole);

	if (why) {
		attempt->error = *why;
	} else if (!steady_span_count(attempt->set)) {
		error_set(&attempt->error, ENODATA, "no-spans",
			  "the command named no spans or benchmarks");
		error_set_remedy(&attempt->error,
				 "gate all of it with --name NAME, or mark its "
				 "parts with <steadycount/span.h>; Google Benchmark "
				 "needs its symbols, and Rust the steadycount crate");
	} else {
		attempt->suite = cli_need(steady_suite_of_spans(attempt->set, attempt->whole));
	}
}

/* A slower benchmark may get a tenth of the iterations, and the whole would then seem cheaper. */
static void refuse_whole_suite(struct steady_error *error)
{
	error_set(error, ENODATA, "whole-suite",
		  "the command's benchmarks get fewer iterations as they get slower, so its total "
		  "says nothing of their cost");
	error_set_remedy(error, "use check without --name, which judges one iteration of each");
}

static void take_costs(const struct measurement *measurement, struct attempt *attempt)
{
	if (attempt->exit_status && child_fatal_signal()) {
		error_set(&attempt->error, ECANCELED, "command-failed",
			  "the command failed: it was ended by signal %d (%s)",
			  child_fatal_signal(), strsignal(child_fatal_signal()));
	} else if (attempt->exit_status) {
		error_set(&attempt->error, ECANCELED, "command-failed",
			  "the command failed, with status %d", attempt->exit_status);
	} else if (child_interruption) {
		error_set(&attempt->error, EINTR, "interrupted", "the command was interrupted");
	} else if (!measurement->name) {
		take_spans(measurement, attempt);
	} else if (steady_variations(attempt->set) & STEADY_SAW_BENCHMARKS) {
		refuse_whole_suite(&attempt->error);
	} else {
		attempt->suite = cli_need(steady_suite_new());
		if (steady_suite_add(attempt->suite, measurement->name,
				     steady_cost_share(attempt->whole)) < 0)
			cli_out_of_memory();
	}
	for (size_t i = 0; measurement->only && i < steady_suite_size(attempt->suite); i++)
		steady_cost_only(steady_suite_cost(attempt->suite, i), measurement->only);
}

/* Return: 0, or an exit status after a message if the command could not be started. */
static int run_once(const struct measurement *measurement, char *const argv[], unsigned disturbance,
		    struct attempt *attempt)
{
	char *shell[] = { "/bin/sh", "-c", NULL, NULL };
	int failure;

	*attempt = (struct attempt){ 0 };
	attempt->set = open_set(measurement, disturbance, &attempt->error);
	if (!attempt->set)
		return cli_report(cli_status_of(&attempt->error), &attempt->error);
	if (!can_count(attempt) || !prepare(measurement->prepare, &attempt->error))
		return 0;
	if (!measurement->name && cargo_is_bench(argv) &&
	    !(shell[2] = cargo_build(argv, &attempt->error)))
		return 0;
	failure = child_spawn(attempt->set, shell[2] ? shell : argv,
			      measurement->conditions.environment);
	free(shell[2]);
	if (failure) {
		error_set(&attempt->error, EINTR, "interrupted", "the command was interrupted");
		attempt->error = *(child_start_failure() ?: &attempt->error);
		return failure;
	}
	attempt->exit_status = child_wait(attempt->set);
	progress_during("naming functions");
	attempt->whole = run_cost(&measurement->conditions, attempt->set, argv);
	set_suite(measurement, attempt->whole, argv);
	take_costs(measurement, attempt);
	return 0;
}

/* Return: NULL, or what kept the command from being measured again. */
static const char *run_again(struct measurement *measurement, char *const argv[], off_t input)
{
	struct attempt attempt = { 0 };
	struct muting muting;
	bool measured;

	if (!repeat_begin(&muting, input))
		return "its input or output could not be set up again";
	run_once(measurement, argv, measurement->runs_made++, &attempt);
	repeat_end(&muting);
	measured = attempt.suite;
	if (measured && steady_suite_add_run(measurement->suite, attempt.suite) < 0)
		cli_out_of_memory();
	steady_suite_free(attempt.suite);
	steady_cost_free(attempt.whole);
	steady_close(attempt.set);
	return measured ? NULL : "a later run failed";
}

static bool wants_run(const struct measurement *measurement, bool learn_noise)
{
	if (measurement->runs)
		return measurement->runs_made < measurement->runs;
	return learn_noise && steady_suite_wants_run(measurement->suite);
}

static void repeat(struct measurement *measurement, const struct cli_call *call, bool learn_noise,
		   off_t input)
{
	const char *obstacle = NULL;

	if (!wants_run(measurement, learn_noise))
		return;
	/* A user who asks for several runs at a terminal can type again. */
	if (input < 0 && !(measurement->runs && isatty(STDIN_FILENO)))
		obstacle = "its input is a pipe or a terminal";
	else if (!measurement->runs && (call->view.format == CLI_TABLE || call->has_output))
		cli_warn(
			"the command used threads, clocks or random bytes, so it is run a few more "
			"times to learn its noise; --runs 1 prevents that");
	while (!obstacle && wants_run(measurement, learn_noise)) {
		progress_begin_muted("repeating the command: run %u", measurement->runs_made + 1);
		obstacle = run_again(measurement, call->argv, input);
		progress_end_muted();
	}
	steady_suite_end_runs(measurement->suite, obstacle);
	if (child_interruption) {
		error_set(&measurement->error, EINTR, "interrupted", "the command was interrupted");
		steady_suite_free(measurement->suite);
		measurement->suite = NULL;
	}
}

static void forget_run(struct measurement *measurement)
{
	steady_suite_free(measurement->suite);
	steady_cost_free(measurement->whole);
	steady_close(measurement->set);
}

int measure_suite(struct measurement *measurement, const struct cli_call *call, bool learn_noise)
{
	off_t input = repeat_input_start();
	struct attempt first;
	int failure;

	forget_run(measurement);
	failure = run_once(measurement, call->argv, 0, &first);
	measurement->set = first.set;
	measurement->whole = first.whole;
	measurement->suite = first.suite;
	measurement->exit_status = first.exit_status;
	measurement->error = first.error;
	measurement->runs_made = 1;
	if (measurement->suite)
		repeat(measurement, call, learn_noise, input);
	return failure;
}

void measure_add_notes(const struct measurement *measurement, struct gate *gate)
{
	if (measurement->runs_made > 1)
		gate_add_note(gate, draft_format("The command was run %u times.",
						 measurement->runs_made));
	if (measurement->whole)
		gate_add_note(gate, run_variations(measurement->set));
}

void measure_release(struct measurement *measurement)
{
	forget_run(measurement);
	free(measurement->events);
	steady_stable_environment_free(measurement->conditions.environment);
}
