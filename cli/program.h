/*
 * The command is two programs, because loading elfutils and the C++ demangler takes longer than
 * counting a short command:
 *
 *	bin/steadycount			main.c: all that only counts
 *	libexec/steadycount-analysis	analysis/main.c: the same, with profiles and gates
 *
 * When the first is asked for something that it lacks, it executes the second in its place.
 */
#ifndef CLI_PROGRAM_H
#define CLI_PROGRAM_H

#include "command.h"

/* The subcommands that both programs have. Each is defined in the file of its name. */
extern const struct cli_command cores_command, doctor_command, list_command, plan_command,
	report_command, stat_command, watch_command;
#define COUNTING_COMMANDS                                                               \
	&cores_command, &doctor_command, &list_command, &plan_command, &report_command, \
		&stat_command, &watch_command

struct cli_program {
	const struct cli_command **commands; /* in any order */
	size_t command_count;
	const struct stat_analyser *analyser; /* NULL if stat can only count */
	const char *hands_over_to;	      /* a program in libexec, or NULL */
};

/* Run the command line as @program. Return: the exit status. */
int program_run(const struct cli_program *program, int argc, char **argv);

/* Return: this program's subcommands, sorted by name. */
const struct cli_command *const *program_commands(size_t *count);
/* Hands over if this program has none. Return: NULL if the build has none at all. */
const struct stat_analyser *program_analyser(void);

#endif
