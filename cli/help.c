#include "help.h"

#include <stdlib.h>
#include <string.h>

#include "options.h"
#include "program.h"
#include "render/text.h"

#define WIDTH 80
#define HELP_COLUMN 26

const struct help_exit help_exits[] = {
	{ "1", "check, diff: over the limit; cores, report: a call missed --deadline" },
	{ "2", "a usage error, an unknown event, or a malformed or unreadable input file" },
	{ "125", "could not measure" },
	{ "126", "the command cannot be run" },
	{ "127", "the command was not found" },
	{ "other", "stat, watch: the command's own failure, or 128 plus its signal" },
	{ NULL, NULL },
};

bool line_next(struct line *line)
{
	line->start = line->rest + strspn(line->rest, "\n");
	line->length = (int)strcspn(line->start, "\n");
	line->rest = line->start + line->length;
	return line->length > 0;
}

static void write_option(FILE *out, const struct cli_option *option)
{
	char form[128] = "";
	FILE *stream = cli_need(fmemopen(form, sizeof(form), "w"));

	if (option->letter)
		fprintf(stream, "  -%c, --%s ", option->letter, option->name);
	else
		fprintf(stream, "      --%s ", option->name);
	if (option->choices)
		options_write_choices(stream, option, "|");
	else if (option->argument)
		fputs(option->argument, stream);
	fclose(stream);
	if (strlen(form) < HELP_COLUMN - 1)
		fprintf(out, "%-*s", HELP_COLUMN, form);
	else
		fprintf(out, "%s\n%*s", form, HELP_COLUMN, "");
	text_wrap(out, option->help, HELP_COLUMN, HELP_COLUMN, WIDTH);
}

static void write_command(FILE *out, const struct cli_command *command)
{
	const struct cli_option *options[OPTIONS_MAX];
	size_t count = options_of(command, options);
	const char *lead = "Usage:";

	for (struct line line = { .rest = *command->usage ? command->usage : "[OPTION...]" };
	     line_next(&line);) {
		fprintf(out, "%6s steadycount %s %.*s\n", lead, command->name, line.length,
			line.start);
		lead = "";
	}
	for (struct line line = { .rest = command->description }; line_next(&line);) {
		char *paragraph = cli_need(strndup(line.start, line.length));

		fputc('\n', out);
		text_wrap(out, paragraph, 0, 0, WIDTH);
		free(paragraph);
	}
	fputs("\nOptions:\n", out);
	for (size_t i = 0; i < count; i++)
		if (options[i]->help)
			write_option(out, options[i]);
	fputs("\nExamples:\n", out);
	for (struct line line = { .rest = command->examples }; line_next(&line);)
		fprintf(out, "  %.*s\n", line.length, line.start);
}

static void write_program(FILE *out)
{
	size_t count;
	const struct cli_command *const *commands = program_commands(&count);

	fputs("steadycount: " HELP_SUMMARY "\n\n"
	      "Usage: steadycount COMMAND [OPTION...]\n"
	      "       steadycount --version | --commands | --manual [COMMAND]\n"
	      "       steadycount --completion bash|zsh\n\nCommands:\n",
	      out);
	for (size_t i = 0; i < count; i++) {
		int column = fprintf(out, "  %-8s", commands[i]->name);

		text_wrap(out, commands[i]->summary, column, column, WIDTH);
	}
	fputs("\nExit status:\n", out);
	for (const struct help_exit *row = help_exits; row->status; row++) {
		int column = fprintf(out, "  %-8s", row->status);

		text_wrap(out, row->meaning, column, column, WIDTH);
	}
	fputs("\nExample:\n  steadycount stat -- gzip -k FILE\n\n"
	      "'steadycount COMMAND --help' gives a command's options and examples.\n",
	      out);
}

void help_write(FILE *out, const struct cli_command *command)
{
	if (command)
		write_command(out, command);
	else
		write_program(out);
}
