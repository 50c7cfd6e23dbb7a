#include "program.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/installed.h"
#include "child.h"
#include "help.h"
#include "options.h"
#include "output.h"

static const struct cli_program *self;
static char **arguments; /* as they were before option parsing reordered them */

/* Returns only if there is no other program. */
static void hand_over(void)
{
	char path[PATH_MAX];

	if (!self->hands_over_to)
		return;
	if (installed_program(self->hands_over_to, path) < 0)
		exit(cli_fail(CLI_UNMEASURED,
			      "cannot find libexec/%s, which is part of steadycount\n"
			      "keep bin and libexec side by side when moving or copying them",
			      self->hands_over_to));
	execv(path, arguments);
	exit(cli_fail(CLI_UNMEASURED, "cannot run %s: %s", path, strerror(errno)));
}

const struct stat_analyser *program_analyser(void)
{
	if (!self->analyser)
		hand_over();
	return self->analyser;
}

static int by_name(const void *a, const void *b)
{
	const struct cli_command *const *first = a, *const *second = b;

	return strcmp((*first)->name, (*second)->name);
}

const struct cli_command *const *program_commands(size_t *count)
{
	*count = self->command_count;
	qsort(self->commands, *count, sizeof(void *), by_name);
	return self->commands;
}

static const struct cli_command *find_command(const char *name)
{
	for (size_t i = 0; i < self->command_count; i++)
		if (strcasecmp(self->commands[i]->name, name) == 0)
			return self->commands[i];
	return NULL;
}

static int finish_stdout(void)
{
	if (fflush(stdout) == 0)
		return CLI_OK;
	return cli_fail(CLI_UNMEASURED, "cannot write to standard output: %s", strerror(errno));
}

static int run(const struct cli_command *command, int argc, char **argv)
{
	struct cli_call call = { .command = command };
	struct shared_options shared;

	if (options_parse(&call, argc, argv, &shared))
		return CLI_USAGE;
	if (shared.help) {
		help_write(stdout, command);
		return finish_stdout();
	}
	if (output_begin(&call, shared.output, shared.append))
		return CLI_USAGE;
	child_note_limits();
	return output_end(&call, command->run(&call));
}

static int unknown_command(const char *name)
{
	return cli_fail(CLI_USAGE,
			"unknown %s '%s'\n'steadycount --help' lists the commands; to count a "
			"program, use 'steadycount stat -- PROGRAM'",
			*name == '-' ? "option" : "command", name);
}

static void list_commands(void)
{
	size_t count;
	const struct cli_command *const *commands = program_commands(&count);

	for (size_t i = 0; i < count; i++)
		puts(commands[i]->name);
}

/* Everything that is not a subcommand. @topic may be NULL. */
static int describe(const char *request, const char *topic)
{
	const struct cli_command *command = topic ? find_command(topic) : NULL;
	bool help =
		!strcmp(request, "--help") || !strcmp(request, "-h") || !strcmp(request, "help");
	bool manual = !strcmp(request, "--manual");

	if ((help || manual) && topic && !command)
		return unknown_command(topic);
	if (help)
		help_write(stdout, command);
	else if (manual)
		manual_write(stdout, command);
	else if (strcmp(request, "--commands") == 0)
		list_commands();
	else if (strcmp(request, "--completion") != 0)
		return unknown_command(request);
	else if (topic && strcasecmp(topic, "bash") == 0)
		completion_write_bash(stdout);
	else if (topic && strcasecmp(topic, "zsh") == 0)
		completion_write_zsh(stdout);
	else
		return cli_fail(CLI_USAGE, "--completion takes bash or zsh");
	return finish_stdout();
}

int program_run(const struct cli_program *program, int argc, char **argv)
{
	static char message_buffer[BUFSIZ];
	const struct cli_command *command;

	setvbuf(stderr, message_buffer, _IOLBF, sizeof(message_buffer));
	self = program;
	arguments = cli_need(calloc(argc + 1, sizeof(*arguments)));
	memcpy(arguments, argv, argc * sizeof(*arguments));
	command = argc > 1 ? find_command(argv[1]) : NULL;
	if (command)
		return run(command, argc - 1, argv + 1);
	if (argc > 1 && (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V"))) {
		puts("steadycount " STEADY_VERSION);
		return finish_stdout();
	}
	hand_over(); /* only the second program knows every subcommand */
	if (argc > 1)
		return describe(argv[1], argv[2]);
	help_write(stderr, NULL);
	return CLI_USAGE;
}
