/* steadycount compare: the costs of several commands side by side, with ratios. */
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <unistd.h>
#include <wordexp.h>

#include "analysis.h"
#include "analysis/compare_output.h"
#include "analysis/measure.h"
#include "analysis/repeat.h"
#include "child.h"
#include "render/progress.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

static struct measurement measurement = { .name = "command" };
static struct gate gate;

static const struct cli_option options[] = {
	{ "events", 'e', "LIST", "also show these events", .events = &gate.events },
	MEASURE_OPTIONS(measurement),
	{ 0 },
};

/* What is not a program may be an assignment, or a word of the shell's such as `cd`. */
static bool is_program(const char *name)
{
	char path[PATH_MAX];

	if (strchr(name, '='))
		return false;
	for (const char *folder = getenv("PATH"); folder && !strchr(name, '/');) {
		int length = (int)strcspn(folder, ":");

		snprintf(path, sizeof(path), "%.*s/%s", length, folder, name);
		if (access(path, X_OK) == 0)
			return true;
		folder = folder[length] ? folder + length + 1 : NULL;
	}
	return strchr(name, '/');
}

/* Return: whether @command is just a program and its arguments, which are then in @words. */
static bool split(const char *command, wordexp_t *words)
{
	if (strpbrk(command, "$`#") || wordexp(command, words, WRDE_NOCMD))
		return false;
	if (words->we_wordc && is_program(words->we_wordv[0]))
		return true;
	wordfree(words);
	return false;
}

/* If one command needs a shell they all get one, so that what remains of its cost is alike. */
static bool needs_shell(const struct cli_call *call)
{
	wordexp_t words;

	for (int i = 0; i < call->argc; i++) {
		if (!split(call->argv[i], &words))
			return true;
		wordfree(&words);
	}
	return false;
}

/* A stable run has few variables, and "$FILE" would silently be empty. */
static void pass_variables(const char *command, struct cli_list *list)
{
	while ((command = strchr(command, '$'))) {
		size_t length;

		command += command[1] == '{' ? 2 : 1;
		length = strspn(command, NAME_LETTERS);
		if (!length || isdigit((unsigned char)*command))
			continue;
		/* It goes first, as a value from --env must win. */
		list->items = cli_need(reallocarray(list->items, list->count + 2, sizeof(char *)));
		memmove(list->items + 1, list->items, list->count * sizeof(char *));
		list->items[0] = cli_need(strndup(command, length));
		list->items[++list->count] = NULL;
	}
}

static bool is_asked_for(const char *event)
{
	for (size_t i = 0; i < gate.limits.count; i++) {
		if (strcasecmp(gate.limits.items[i].event, event) == 0)
			return true;
	}
	return false;
}

/* A cost that is judged by itself gives its events, with their medians and spreads. */
static void take_counts(struct compared *compared, struct steady_cost *cost)
{
	struct steady_judgement *judgement = cli_need(steady_judge("", cost, cost, &gate.rules));
	const struct steady_error *error = steady_cost_error(cost) ?: judgement->error;

	if (error)
		compared->error = *error;
	for (size_t i = 0; !error && i < judgement->event_count; i++) {
		const struct steady_event_change *event = judgement->events[i];

		if (event->judged || is_asked_for(event->event))
			cli_append(&compared->counts, cli_need(strdup(event->event)), event->after,
				   event->spread);
	}
	steady_judgement_free(judgement);
}

/* Return: 0, or the exit status for a command that has no counts. */
static int measure(struct compared *compared, bool in_shell, const struct cli_call *call)
{
	struct cli_call one = *call;
	struct muting muting;
	wordexp_t words;
	bool is_split = !in_shell && split(compared->command, &words);
	char *shell[] = { "/bin/sh", "-c", "--", (char *)compared->command, NULL };
	int failure;

	one.argv = is_split ? words.we_wordv : shell;
	if (!repeat_begin(&muting, 0))
		exit(cli_fail(CLI_UNMEASURED, "cannot discard output: %s", strerror(errno)));
	failure = measure_suite(&measurement, &one, true);
	repeat_end(&muting);
	if (is_split)
		wordfree(&words);
	if (measurement.suite)
		take_counts(compared, steady_suite_cost(measurement.suite, 0));
	else
		compared->error = measurement.error;
	if (!measurement.suite && !is_split && measurement.exit_status == CLI_NOT_FOUND)
		return CLI_NOT_FOUND;
	return failure ?: compared->error.code ? CLI_UNMEASURED : 0;
}

/* As hyperfine does, take off what a shell with nothing to do costs. A peak is not a sum. */
static void subtract(struct compared *compared, const struct compared *shell)
{
	for (size_t i = 0; i < compared->counts.count; i++) {
		struct compared_count *count = &compared->counts.items[i];
		const struct compared_count *own = compared_find(shell, count->event);

		if (own && count->value > 0 && strncmp(count->event, "peak-", 5) != 0) {
			double rest = fmax(count->value - own->value, 0);

			count->spread *= rest > 0 ? count->value / rest : 0;
			count->value = rest;
		}
	}
}

static void release(struct compared *compared)
{
	for (size_t i = 0; i < compared->counts.count; i++)
		free(compared->counts.items[i].event);
	free(compared->counts.items);
}

static int measure_all(struct comparison *comparison, const struct cli_call *call)
{
	struct compared shell = { .command = "" };
	int status = 0;

	/* With --only, the shell's work is not counted in the first place. */
	bool take_off = comparison->in_shell && !measurement.only;

	if (take_off) {
		const char *prepare = measurement.prepare;

		measurement.prepare = NULL;
		status = measure(&shell, true, call);
		measurement.prepare = prepare;
	}
	for (size_t i = 0; i < comparison->count; i++) {
		struct compared *compared = &comparison->commands[i];
		int failure = 0;

		compared->command = call->argv[i];
		compared->error = shell.error;
		progress_begin_muted("measuring command %zu of %zu", i + 1, comparison->count);
		if (!shell.error.code)
			failure = measure(compared, comparison->in_shell, call);
		progress_end_muted();
		subtract(compared, &shell);
		status = status ?: failure;
	}
	release(&shell);
	return status;
}

static int compare(struct cli_call *call)
{
	struct comparison comparison = {
		.commands = cli_need(calloc(call->argc, sizeof(struct compared))),
		.count = call->argc,
		.in_shell = needs_shell(call),
	};
	int status = measure_all(&comparison, call);

	comparison_write(&comparison, &call->view);
	for (size_t i = 0; i < comparison.count; i++) {
		struct compared *compared = &comparison.commands[i];

		if (compared->error.code) {
			cli_warn("no counts for: %s", compared->command);
			cli_report(status, &compared->error);
		}
		release(compared);
	}
	free(comparison.commands);
	return status;
}

static int run(struct cli_call *call)
{
	int status;

	for (int i = 0; i < call->argc; i++) {
		if (!call->argv[i][strspn(call->argv[i], " \t\r\n")])
			return cli_usage_error(call, "command %d is empty", i + 1);
		pass_variables(call->argv[i], &measurement.conditions.env);
	}
	if (!freopen("/dev/null", "r", stdin))
		return cli_fail(CLI_UNMEASURED, "cannot open /dev/null: %s", strerror(errno));
	status = gate_begin(&gate, call, (const char *[]){ NULL });
	status = status ?: measure_begin(&measurement, call, &gate) ?: compare(call);
	gate_release(&gate);
	measure_release(&measurement);
	return status;
}

const struct cli_command compare_command = {
	.name = "compare",
	.summary = "set the costs of several commands side by side, with ratios",
	.usage = "[OPTION...] 'COMMAND' 'COMMAND'...",
	.description =
		"Run each COMMAND as stat --stable does, with no input and its output discarded, "
		"and show its counts and their ratios to those of the command with the fewest "
		"instructions. One that uses threads, clocks or random bytes is run a few more "
		"times, to learn how far its counts move.\n"
		"Each COMMAND is one argument, in the shell's syntax. No shell is started unless "
		"one of them needs it. Then all run in /bin/sh, and the cost of an idle shell is "
		"taken off.\n"
		"The exit status is 125 if a command failed or was not counted in full.",
	.examples = "steadycount compare 'seq 1000' 'seq 2000'\n"
		    "steadycount compare 'seq 1000 | sort' 'seq 1000 | sort -n'",
	.options = options,
	.formats = CLI_MARKDOWN,
	.min_operands = 2,
	.max_operands = -1,
	.run = run,
};
