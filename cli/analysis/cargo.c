#include "analysis/cargo.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "child.h"
#include "command.h"
#include "render/draft.h"
#include "render/text.h"

/*
 * Cargo hands each program to this runner, which appends a list of words to a file of ours: the
 * variables, an empty word, the working directory, the number of arguments, and the arguments.
 */
#define RUNNER_SETTING                                        \
	"target.'cfg(all())'.runner = ['/bin/sh', '-c', '''{" \
	" env -0; printf '%%s\\0' '' \"$PWD\" $# \"$@\"; } >>/proc/self/fd/%d''', 'sh']"

/* What cargo sets for the programs that it runs, which the stable environment would lack. */
static const char *const cargo_variables[] = {
	"CARGO", "CARGO_BIN_EXE_*", "CARGO_MANIFEST_*", "CARGO_PKG_*", "LD_LIBRARY_PATH", "OUT_DIR",
};

/* Return: the place of "bench" in @argv, or 0 if this is another command. */
static size_t find_subcommand(char *const argv[])
{
	size_t place = 1;

	if (strcmp(basename(argv[0]), "cargo") != 0)
		return 0;
	while (argv[place] && (*argv[place] == '+' || *argv[place] == '-'))
		place++;
	return argv[place] && strcmp(argv[place], "bench") == 0 ? place : 0;
}

bool cargo_is_bench(char *const argv[])
{
	return find_subcommand(argv);
}

static void write_word(FILE *script, const char *word)
{
	text_write_quoted(script, word);
	fputc(' ', script);
}

/* A shell cannot set a variable whose name has a hyphen, as that of a binary may. */
static void write_variable(FILE *script, char *assignment)
{
	const char *name = strsep(&assignment, "=");

	for (size_t i = 0; i < sizeof(cargo_variables) / sizeof(*cargo_variables); i++) {
		if (assignment && !strchr(name, '-') && fnmatch(cargo_variables[i], name, 0) == 0) {
			fprintf(script, "export %s=", name);
			write_word(script, assignment);
			fputs("&& ", script);
		}
	}
}

/* Return: the next word, which lasts until the next call, or an empty one at the end. */
static char *read_word(FILE *record)
{
	static char *word, none[1];
	static size_t size;

	return getdelim(&word, &size, 0, record) > 0 ? word : none;
}

static void write_command(FILE *script, FILE *record)
{
	fputs(" && (", script);
	for (char *word; *(word = read_word(record));)
		write_variable(script, word);
	fputs("cd ", script);
	write_word(script, read_word(record));
	fputs("&& exec ", script);
	for (long left = strtol(read_word(record), NULL, 10); left > 0; left--)
		write_word(script, read_word(record));
	fputc(')', script);
}

static char *script_from(FILE *record)
{
	struct draft script;

	fputs(":", draft_open(&script));
	while (ungetc(getc(record), record) != EOF)
		write_command(script.out, record);
	return draft_close(&script);
}

/* Return: the exit status of @argv, run with a runner that writes to the descriptor @record. */
static int run_cargo(char *const argv[], int record)
{
	size_t count = 0, before = find_subcommand(argv) + 1;
	char setting[sizeof(RUNNER_SETTING) + 16], **words;
	int pid, status;

	while (argv[count])
		count++;
	snprintf(setting, sizeof(setting), RUNNER_SETTING, record);
	words = cli_need(calloc(count + 3, sizeof(*words)));
	memcpy(words, argv, before * sizeof(*words));
	words[before] = "--config";
	words[before + 1] = setting;
	memcpy(&words[before + 2], &argv[before], (count - before) * sizeof(*words));
	status = child_spawn_uncounted(words, &pid) ?: child_wait_uncounted();
	free(words);
	return status;
}

char *cargo_build(char *const argv[], struct steady_error *error)
{
	FILE *record = tmpfile();
	char *script = NULL;
	int status;

	if (!record) {
		error_set(error, errno, "cannot-start", "cannot make a temporary file: %s",
			  strerror(errno));
		return NULL;
	}
	status = run_cargo(argv, fileno(record));
	if (status)
		error_set(error, ECANCELED, "command-failed", "cargo failed, with status %d",
			  status);
	else
		script = script_from(record);
	fclose(record);
	return script;
}
