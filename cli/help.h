/* The commands' tables as help, manual pages and shell completion. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "command.h"

#define HELP_SUMMARY "count CPU events, with exact instruction counts on any machine"

struct help_exit {
	const char *status, *meaning;
};

extern const struct help_exit help_exits[]; /* ends with a NULL status */

/* A NULL @command means the program as a whole. */
void help_write(FILE *out, const struct cli_command *command);
void manual_write(FILE *out, const struct cli_command *command);
void completion_write_bash(FILE *out);
void completion_write_zsh(FILE *out);

/* For each line of @text, which may be NULL, run the body with @line and its @length. */
#define for_each_line(line, length, text)                                             \
	for (const char *line = (text); (line) && *(line); (line) += *(line) == '\n') \
		for (int length = (int)strcspn(line, "\n"), once = 1; once;           \
		     once = 0, (line) += (length))

#endif
