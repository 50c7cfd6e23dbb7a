/* Parsing a subcommand's options from its table. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "command.h"

#define OPTIONS_MAX 96

/* What the options that every subcommand has were set to. */
struct shared_options {
	const char *output;
	bool append, json, csv, markdown, help;
};

/* Store the options of @command, the shared ones last. Return: how many there are. */
size_t options_of(const struct cli_command *command, const struct cli_option *options[OPTIONS_MAX]);

/*
 * Set the options' targets, and the operands and format of @call. @argv[0] is the subcommand.
 * Return: 0, or CLI_USAGE after a message.
 */
int options_parse(struct cli_call *call, int argc, char **argv, struct shared_options *shared);

/* Write the choices of @option with @separator between them. */
void options_write_choices(FILE *out, const struct cli_option *option, const char *separator);

#endif
