#include "command.h"

#include <stdlib.h>
#include <string.h>

/* The linker gathers the entries that CLI_COMMAND() makes, and marks their ends. */
extern const struct cli_command *__start_steady_commands[], *__stop_steady_commands[];

static int by_name(const void *a, const void *b)
{
	const struct cli_command *const *first = a, *const *second = b;

	return strcmp((*first)->name, (*second)->name);
}

const struct cli_command *const *cli_commands(size_t *count)
{
	*count = __stop_steady_commands - __start_steady_commands;
	qsort(__start_steady_commands, *count, sizeof(void *), by_name);
	return __start_steady_commands;
}

const struct cli_command *cli_command_find(const char *name)
{
	size_t count;
	const struct cli_command *const *commands = cli_commands(&count);

	for (size_t i = 0; i < count; i++)
		if (strcasecmp(commands[i]->name, name) == 0)
			return commands[i];
	return NULL;
}

int cli_point_to_help(const struct cli_call *call)
{
	fprintf(stderr, "See 'steadycount %s --help'.\n", call->command->name);
	return CLI_USAGE;
}
