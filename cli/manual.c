/* Manual pages, in roff. */
#include <string.h>

#include "help.h"
#include "options.h"
#include "program.h"

static void write_escaped(FILE *out, const char *text, int length)
{
	static const char special[] = "-\\'\"`~^";
	static const char *const escapes[] = { "\\-",	"\\e",	 "\\(aq", "\\(dq",
					       "\\(ga", "\\(ti", "\\(ha" };

	for (int i = 0; i < length; i++) {
		const char *found = strchr(special, text[i]);

		if (found)
			fputs(escapes[found - special], out);
		else
			fputc(text[i], out);
	}
}

/* Write @text between two pieces of markup. */
static void put(FILE *out, const char *before, const char *text, const char *after)
{
	fputs(before, out);
	write_escaped(out, text, (int)strlen(text));
	fputs(after, out);
}

/* Write each line of @text after the markup in @before. */
static void put_lines(FILE *out, const char *before, const char *text)
{
	for (struct line line = { .rest = text }; line_next(&line);) {
		fprintf(out, "%s\\&", before);
		write_escaped(out, line.start, line.length);
		fputc('\n', out);
	}
}

static void write_title(FILE *out, const char *name, const char *summary)
{
	const char *dash = *name ? "\\-" : "";

	fprintf(out, ".TH steadycount%s%s 1 \"\" \"steadycount " STEADY_VERSION "\"\n", dash, name);
	fprintf(out, ".nh\n.ad l\n.SH NAME\nsteadycount%s%s", dash, name);
	put(out, " \\- ", summary, "\n");
}

static void write_option(FILE *out, const struct cli_option *option)
{
	fputs(".TP\n", out);
	if (option->letter)
		fprintf(out, "\\fB\\-%c\\fR, ", option->letter);
	put(out, "\\fB\\-\\-", option->name, "\\fR");
	if (option->choices) {
		fputc(' ', out);
		options_write_choices(out, option, "|");
	} else if (option->argument) {
		put(out, " \\fI", option->argument, "\\fR");
	}
	put(out, "\n\\&", option->help, "\n");
}

static void write_command(FILE *out, const struct cli_command *command)
{
	const struct cli_option *options[OPTIONS_MAX];
	size_t count = options_of(command, options);
	char synopsis[64];

	write_title(out, command->name, command->summary);
	snprintf(synopsis, sizeof(synopsis), ".PP\n.B steadycount %s\n", command->name);
	fputs(".SH SYNOPSIS\n", out);
	put_lines(out, synopsis, *command->usage ? command->usage : "[OPTION...]");
	fputs(".SH DESCRIPTION\n", out);
	put_lines(out, ".PP\n", command->description);
	fputs(".SH OPTIONS\n", out);
	for (size_t i = 0; i < count; i++)
		if (options[i]->help)
			write_option(out, options[i]);
	fputs(".SH EXAMPLES\n.EX\n", out);
	put_lines(out, "", command->examples);
	fputs(".EE\n.SH SEE ALSO\n.BR steadycount (1),\nwhich lists the exit statuses.\n", out);
}

static void write_program(FILE *out)
{
	size_t count;
	const struct cli_command *const *commands = program_commands(&count);

	write_title(out, "", HELP_SUMMARY);
	fputs(".SH SYNOPSIS\n.B steadycount\nCOMMAND [OPTION...]\n.SH COMMANDS\n", out);
	for (size_t i = 0; i < count; i++) {
		put(out, ".TP\n.BR steadycount\\-", commands[i]->name, " (1)\n");
		put(out, "\\&", commands[i]->summary, "\n");
	}
	fputs(".SH EXIT STATUS\n", out);
	for (const struct help_exit *row = help_exits; row->status; row++) {
		put(out, ".TP\n.B ", row->status, "\n");
		put(out, "\\&", row->meaning, "\n");
	}
	fputs(".SH ENVIRONMENT\n.TP\n.B NO_COLOR\nturns colour off\n", out);
}

void manual_write(FILE *out, const struct cli_command *command)
{
	if (command)
		write_command(out, command);
	else
		write_program(out);
}
