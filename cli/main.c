/* bin/steadycount: see program.h. */
#include "program.h"

int main(int argc, char **argv)
{
	static const struct cli_command *commands[] = { COUNTING_COMMANDS };
	static const struct cli_program program = {
		.commands = commands,
		.command_count = sizeof(commands) / sizeof(const struct cli_command *),
#ifdef ANALYSIS_PROGRAM
		.hands_over_to = ANALYSIS_PROGRAM,
#endif
	};

	return program_run(&program, argc, argv);
}
