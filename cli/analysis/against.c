#include "analysis/against.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "analysis/relocate.h"
#include "analysis/repeat.h"
#include "base/error.h"
#include "base/file.h"
#include "child.h"
#include "render/draft.h"
#include "render/progress.h"
#include "render/text.h"

#define INPUT_TIMEOUT_MS 1000

static const char *const names[] = {
	[VERSION_BASE] = "the merge base",
	[VERSION_HEAD] = "the working tree",
};

static bool build(struct against *against, enum version version, const struct cli_call *call)
{
	char *command;
	int status;

	if (!against->build)
		return true;
	if (versions_enter(&against->versions, version, &against->error) < 0)
		return false;
	if (call->view.format == CLI_TABLE || call->has_output)
		cli_warn("building a copy of %s", names[version]);
	command = relocate_all(&against->versions, version, against->build);
	status = versions_build(&against->versions, command);
	free(command);
	if (status) {
		error_set(&against->error, ECANCELED, "build-failed",
			  "the build of %s failed, with status %d", names[version], status);
		error_set_remedy(&against->error,
				 "--build must work in a fresh clone of both "
				 "versions: files that git ignores are not copied");
	}
	return !status;
}

static bool copy_input(FILE *copy)
{
	char block[BUFSIZ];
	ssize_t size;

	while ((size = read(STDIN_FILENO, block, sizeof(block))) > 0) {
		if (file_write_all(fileno(copy), block, size) < 0)
			return false;
	}
	return size == 0;
}

/*
 * Every run must read the same input, so what a pipe holds is kept in a file. A terminal gives
 * none, and nor does a pipe that is still silent after the builds: CI systems leave such a one
 * open.
 */
static bool keep_input(struct against *against, struct gate *gate)
{
	struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };
	bool kept = true;
	FILE *copy;

	if (repeat_input_start() >= 0)
		return true;
	copy = tmpfile();
	if (copy && !isatty(STDIN_FILENO)) {
		if (poll(&input, 1, INPUT_TIMEOUT_MS) > 0)
			kept = copy_input(copy);
		else
			gate_add_note(
				gate,
				strdup("Standard input was silent, so the command got none."));
	}
	kept = kept && copy && dup2(fileno(copy), STDIN_FILENO) >= 0;
	if (!kept)
		error_set(&against->error, EIO, "cannot-read", "cannot keep standard input: %s",
			  strerror(errno));
	if (copy)
		fclose(copy);
	lseek(STDIN_FILENO, 0, SEEK_SET);
	return kept;
}

/* Return: as measure_suite(). The costs are recorded with the command as the user gave it. */
static int measure_relocated(const struct versions *versions, enum version version,
			     struct measurement *measurement, const struct cli_call *call)
{
	char **environment = measurement->conditions.environment, **own = environ;
	const char *prepare = measurement->prepare;
	char *moved_prepare = prepare ? relocate_all(versions, version, prepare) : NULL;
	char **moved_own = relocate_words(versions, version, own, false);
	char *command = text_command(call->argv);
	struct cli_call moved = *call;
	int failure;

	moved.argv = relocate_words(versions, version, call->argv, true);
	measurement->conditions.environment = relocate_words(versions, version, environment, false);
	measurement->prepare = moved_prepare;
	environ = moved_own; /* whose PATH finds the program */
	failure = measure_suite(measurement, &moved, version == VERSION_BASE);
	environ = own;
	for (size_t i = 0; measurement->suite && i < steady_suite_size(measurement->suite); i++)
		steady_cost_set(steady_suite_cost(measurement->suite, i), STEADY_ARGUMENTS,
				command);
	relocate_free(measurement->conditions.environment);
	measurement->conditions.environment = environment;
	measurement->prepare = prepare;
	relocate_free(moved.argv);
	relocate_free(moved_own);
	free(moved_prepare);
	free(command);
	return failure;
}

/* Return: 0, or an exit status with @against->error set. */
static int measure(struct against *against, enum version version, struct measurement *measurement,
		   const struct cli_call *call)
{
	const struct steady_error *why = &measurement->error;
	off_t input = repeat_input_start();
	int failure, watch;

	if (versions_enter(&against->versions, version, &against->error) < 0)
		return CLI_UNMEASURED;
	progress_announce("measuring %s", names[version]);
	watch = relocate_watch(&against->versions);
	failure = measure_relocated(&against->versions, version, measurement, call);
	against->bypasses += relocate_was_bypassed(watch);
	lseek(STDIN_FILENO, input, SEEK_SET);
	if (measurement->suite)
		return 0;
	/* The change that adds the first benchmarks has only new ones. */
	if (version == VERSION_BASE && strcmp(why->cause, "no-spans") == 0) {
		measurement->suite = cli_need(steady_suite_new());
		return 0;
	}
	error_set(&against->error, why->code, why->cause, "in %s, %s", names[version],
		  why->message);
	error_set_remedy(
		&against->error, "%s",
		*why->remedy && !failure
			? why->remedy
			: "each version has only its own files, and what --build makes; name "
			  "an input that git does not track by its absolute path");
	return failure ?: CLI_UNMEASURED;
}

/* An editor may open a changed file during one run, so only a read in both is refused. */
static int refuse_bypass(struct against *against)
{
	if (against->bypasses < VERSION_COUNT)
		return 0;
	error_set(&against->error, ECANCELED, "uses-checkout",
		  "both versions read a changed file from the checkout, and not from their copies");
	error_set_remedy(&against->error,
			 "have the command use its working directory; for a package installed with "
			 "pip -e, give --env PYTHONPATH=. or --env PYTHONPATH=src");
	return CLI_UNMEASURED;
}

static int measure_both(struct against *against, struct measurement *measurement, struct gate *gate,
			const struct cli_call *call)
{
	int failure;

	if (versions_copy(&against->versions, against->revision, &against->error) < 0)
		return against->error.code == EINVAL ? CLI_USAGE : CLI_UNMEASURED;
	gate_add_note(gate, draft_format("Compared with %.12s, the merge base with \"%s\".",
					 against->versions.commit, against->revision));
	if (!build(against, VERSION_HEAD, call) || !build(against, VERSION_BASE, call) ||
	    !keep_input(against, gate))
		return CLI_UNMEASURED;
	failure = measure(against, VERSION_BASE, measurement, call);
	if (failure)
		return failure;
	against->before = measurement->suite;
	measurement->suite = NULL;
	return measure(against, VERSION_HEAD, measurement, call) ?: refuse_bypass(against);
}

int against_judge(struct against *against, struct measurement *measurement, struct gate *gate,
		  const struct cli_call *call)
{
	int home = open(".", O_PATH | O_CLOEXEC), failure;

	gate->rules.allow_new = true;
	if (!measurement->name)
		measurement->suite_name = call->argv[0];
	failure = measure_both(against, measurement, gate, call);
	/* The paths of -o, --html and --bencher are relative to the user's directory. */
	if (fchdir(home) < 0 && !failure)
		failure = cli_fail(CLI_UNMEASURED, "cannot return to the working directory");
	close(home);
	if (child_interruption) {
		error_set(&against->error, EINTR, "interrupted", "the check was interrupted");
		failure = CLI_UNMEASURED;
	}
	progress_during("comparing the two versions");
	if (failure)
		gate->error = &against->error;
	else
		gate->report = cli_need(
			steady_judge_suites(against->before, measurement->suite, &gate->rules));
	return failure;
}

void against_add_json(const struct against *against, json_t *json)
{
	json_t *object = json_add_object(json, "against");

	json_add_text(object, "revision", against->revision);
	json_add_text(object, "commit", against->versions.commit);
}

void against_release(struct against *against)
{
	steady_suite_free(against->before);
	versions_release(&against->versions);
}
