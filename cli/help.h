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

/* Start as { .rest = text }. */
struct line {
	const char *rest, *start;
	int length;
};

/* Move to the next line that is not empty. Return: whether there is one. */
bool line_next(struct line *line);

#endif
