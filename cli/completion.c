/* Completion scripts for bash and zsh. */
#include <string.h>

#include "help.h"
#include "options.h"
#include "program.h"

#define EVENT_NAMES "steadycount list --available --csv 2>/dev/null | sed 1d | cut -d, -f1"

/* How each shell completes a kind of argument. */
static const struct completer {
	const char *argument, *bash, *zsh;
} completers[] = {
	{ "FILE", "_steadycount_files -f", "_files" },
	{ "DIR", "_steadycount_files -d", "_files -/" },
	{ "PID", "_steadycount_words \"$(cd /proc && echo [0-9]*)\"", "_pids" },
	{ "LIST", "_steadycount_events", "_steadycount_events" },
	{ NULL, ":", " " },
};

static const struct completer *completer_for(const struct cli_option *option)
{
	const struct completer *completer = completers;

	while (completer->argument && strcmp(completer->argument, option->argument) != 0)
		completer++;
	return completer;
}

static const char bash_helpers[] =
	"_steadycount_words() { mapfile -t COMPREPLY < <(compgen -W \"$1\" -- \"$cur\"); }\n"
	"_steadycount_files() {\n"
	"\tcompopt -o filenames 2>/dev/null\n"
	"\tmapfile -t COMPREPLY < <(compgen \"$1\" -- \"$cur\")\n"
	"}\n"
	"_steadycount_events() {\n"
	"\tlocal last=${cur##*,}\n"
	"\tmapfile -t COMPREPLY < <(compgen -P \"${cur%\"$last\"}\" \\\n"
	"\t\t-W \"$(" EVENT_NAMES ")\" -- \"$last\")\n"
	"}\n"
	"_steadycount_program() {\n"
	"\tif [[ $prev == -- ]]; then _steadycount_files -c; else _steadycount_files -f; fi\n"
	"}\n";

static void write_bash_argument(FILE *out, const struct cli_option *option)
{
	fputc('\t', out);
	if (option->letter)
		fprintf(out, "-%c | ", option->letter);
	fprintf(out, "--%s) ", option->name);
	if (option->choices) {
		fputs("_steadycount_words '", out);
		options_write_choices(out, option, " ");
		fputc('\'', out);
	} else {
		fputs(completer_for(option)->bash, out);
	}
	fputs("; return ;;\n", out);
}

static void write_bash_command(FILE *out, const struct cli_command *command)
{
	const struct cli_option *options[OPTIONS_MAX];
	size_t count = options_of(command, options);
	const char *operands = command->runs_command	? "_steadycount_files -c"
			       : command->file_operands ? "_steadycount_files -f"
							: ":";

	fprintf(out, "_steadycount_command_%s() {\n\tcase $prev in\n", command->name);
	for (size_t i = 0; i < count; i++)
		if (options[i]->help && options[i]->argument)
			write_bash_argument(out, options[i]);
	fprintf(out, "\tesac\n\tif [[ $cur != -* ]]; then %s; return; fi\n\t_steadycount_words '",
		operands);
	for (size_t i = 0; i < count; i++)
		if (options[i]->help)
			fprintf(out, " --%s", options[i]->name);
	fputs("'\n}\n", out);
}

void completion_write_bash(FILE *out)
{
	size_t count;
	const struct cli_command *const *commands = program_commands(&count);

	fputs(bash_helpers, out);
	for (size_t i = 0; i < count; i++)
		write_bash_command(out, commands[i]);
	fputs("_steadycount() {\n"
	      "\tlocal cur=${COMP_WORDS[COMP_CWORD]} prev=${COMP_WORDS[COMP_CWORD-1]}\n"
	      "\tCOMPREPLY=()\n"
	      "\t[[ $prev == = ]] && prev=${COMP_WORDS[COMP_CWORD-2]}\n"
	      "\t[[ $cur == = ]] && cur=\n"
	      "\tif ((COMP_CWORD == 1)); then\n"
	      "\t\t_steadycount_words '--help --version",
	      out);
	for (size_t i = 0; i < count; i++)
		fprintf(out, " %s", commands[i]->name);
	fputs("'\n"
	      "\telif [[ \" ${COMP_WORDS[*]:0:COMP_CWORD} \" == *' -- '* ]]; then\n"
	      "\t\t_steadycount_program\n"
	      "\telif declare -F \"_steadycount_command_${COMP_WORDS[1]}\" >/dev/null; then\n"
	      "\t\t\"_steadycount_command_${COMP_WORDS[1]}\"\n"
	      "\tfi\n"
	      "}\n"
	      "complete -F _steadycount steadycount\n",
	      out);
}

/* For use between single quotes, in a specification that gives "[]:" their own meanings. */
static void write_zsh_text(FILE *out, const char *text)
{
	for (; *text; text++) {
		if (*text == '\'')
			fputs("'\\'", out);
		else if (strchr("[]:\\", *text))
			fputc('\\', out);
		fputc(*text, out);
	}
}

static void write_zsh_option(FILE *out, const struct cli_option *option, bool by_letter)
{
	fprintf(out, " \\\n\t\t'%s", option->list || option->events ? "*" : "");
	if (by_letter)
		fprintf(out, "-%c%s[", option->letter, option->argument ? "+" : "");
	else
		fprintf(out, "--%s%s[", option->name, option->argument ? "=" : "");
	write_zsh_text(out, option->help);
	fputc(']', out);
	if (option->argument) {
		fputc(':', out);
		write_zsh_text(out, option->argument);
		fprintf(out, ":%s", option->choices ? "(" : completer_for(option)->zsh);
	}
	if (option->choices) {
		options_write_choices(out, option, " ");
		fputc(')', out);
	}
	fputc('\'', out);
}

static void write_zsh_command(FILE *out, const struct cli_command *command)
{
	const struct cli_option *options[OPTIONS_MAX];
	size_t count = options_of(command, options);

	fprintf(out, "%s)\n\t_arguments -s -S", command->name);
	for (size_t i = 0; i < count; i++) {
		if (options[i]->help && options[i]->letter)
			write_zsh_option(out, options[i], true);
		if (options[i]->help)
			write_zsh_option(out, options[i], false);
	}
	if (command->runs_command)
		fputs(" \\\n\t\t'*:::command:_normal'", out);
	else if (command->file_operands)
		fputs(" \\\n\t\t'*:file:_files'", out);
	fputs("\n\t;;\n", out);
}

void completion_write_zsh(FILE *out)
{
	size_t count;
	const struct cli_command *const *commands = program_commands(&count);

	fputs("#compdef steadycount\n"
	      "_steadycount_events() {\n"
	      "\t_sequence compadd - ${(f)\"$(" EVENT_NAMES ")\"}\n"
	      "}\n"
	      "if ((CURRENT == 2)); then\n"
	      "\tlocal -a subcommands=(\n",
	      out);
	for (size_t i = 0; i < count; i++) {
		fprintf(out, "\t\t'%s:", commands[i]->name);
		write_zsh_text(out, commands[i]->summary);
		fputs("'\n", out);
	}
	fputs("\t)\n\t_describe command subcommands\n\treturn\nfi\n"
	      "shift words\n((CURRENT--))\ncase $words[1] in\n",
	      out);
	for (size_t i = 0; i < count; i++)
		write_zsh_command(out, commands[i]);
	fputs("esac\n", out);
}
