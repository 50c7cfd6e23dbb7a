#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/scratch.h"
#include "child.h"
#include "handover.h"
#include "help.h"
#include "options.h"
#include "output.h"

static int finish_stdout(void)
{
	if (fflush(stdout) == 0)
		return CLI_OK;
	return cli_fail(CLI_UNMEASURED, "cannot write to standard output: %s", strerror(errno));
}

static bool keep_waiting(const char *path)
{
	static bool said;

	if (!said)
		cli_warn("waiting to update %s, as another process is updating its folder", path);
	said = true;
	return !child_interruption;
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
	folder_lock_keep_waiting = keep_waiting;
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
	const struct cli_command *const *commands = cli_commands(&count);

	for (size_t i = 0; i < count; i++)
		puts(commands[i]->name);
}

/* Everything that is not a subcommand. @topic may be NULL. */
static int describe(const char *request, const char *topic)
{
	const struct cli_command *command = topic ? cli_command_find(topic) : NULL;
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

int main(int argc, char **argv)
{
	static char message_buffer[BUFSIZ];
	const struct cli_command *command = argc > 1 ? cli_command_find(argv[1]) : NULL;

	setvbuf(stderr, message_buffer, _IOLBF, sizeof(message_buffer));
	handover_init(argc, argv);
	if (command)
		return run(command, argc - 1, argv + 1);
	if (argc > 1 && (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V"))) {
		puts("steadycount " STEADY_VERSION);
		return finish_stdout();
	}
	handover_to_analysis(); /* which knows every command */
	if (argc > 1)
		return describe(argv[1], argv[2]);
	help_write(stderr, NULL);
	return CLI_USAGE;
}
