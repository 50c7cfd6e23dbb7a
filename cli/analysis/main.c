/* libexec/steadycount-analysis: see program.h. */
#include "analysis.h"
#include "program.h"

int main(int argc, char **argv)
{
	static const struct cli_command *commands[] = { COUNTING_COMMANDS, &check_command,
							&compare_command, &diff_command };
	static const struct cli_program program = {
		.commands = commands,
		.command_count = sizeof(commands) / sizeof(const struct cli_command *),
		.analyser = &stat_analyser,
	};

	return program_run(&program, argc, argv);
}
