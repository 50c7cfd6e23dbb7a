/* Subcommands. Parsing, --help, manual pages and completion all derive from these tables. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <steadycount.h>

enum cli_exit {
	CLI_OK = 0,
	CLI_OVER_LIMIT = 1,
	CLI_USAGE = 2, /* also an unknown event, or a malformed or unreadable input */
	CLI_UNMEASURED = 125,
	CLI_CANNOT_EXECUTE = 126,
	CLI_NOT_FOUND = 127,
};

enum cli_format {
	CLI_TABLE = 0,
	CLI_JSON = 1 << 0,
	CLI_CSV = 1 << 1,
	CLI_MARKDOWN = 1 << 2,
};

/* The values of an option that may be repeated. @items is NULL, or ends with NULL. */
struct cli_list {
	const char **items;
	size_t count;
};

/* One option. Set exactly one of the targets; it keeps its initial value unless the user speaks. */
struct cli_option {
	const char *name; /* the long form, without dashes; NULL ends a table */
	char letter;	  /* the short form, or 0 */
	/* In capitals; NULL for a flag. FILE, DIR, PID and LIST (of events) can be completed. */
	const char *argument;
	const char *help; /* a phrase in lower case; NULL hides the option */

	bool *flag;
	const char **text;
	const char **events; /* a repeated option adds to the list */
	const char **cpus;   /* checked to be a list of CPUs that is not empty */
	uint64_t *number;    /* from @minimum to @maximum; a @maximum of 0 means INT_MAX */
	double *percent;     /* finite and not negative; a "%" may follow */
	int *choice;	     /* an index into @choices, matched in any letter case */
	struct cli_list *list;
	const char *refusal; /* the option is a usage error, and this says why */

	uint64_t minimum, maximum;
	const char *const *choices; /* ends with NULL; an empty string is a gap */
	bool *given;		    /* optional, beside a target */
};

/* One run of a subcommand. */
struct cli_call {
	const struct cli_command *command;
	int argc; /* the operands, or the command to measure */
	char **argv;
	enum cli_format format;
	/*
	 * Write the result here. It is delivered whole when run() returns, atomically if to a file;
	 * if nothing was written, no file is touched. See also cli_flush().
	 */
	FILE *out;
	bool has_output;       /* -o was given */
	bool terminal, colour; /* of where @out is going */
	int width;	       /* of that terminal; 0 if there is none */
};

struct cli_command {
	const char *name;
	const char *summary;	 /* a phrase in lower case */
	const char *usage;	 /* what follows the name; one form a line */
	const char *description; /* unwrapped; "\n" separates paragraphs */
	const char *examples;	 /* whole command lines, and comments that begin with "# " */
	const struct cli_option *options; /* may be NULL; --json, -o and --help are added */
	unsigned formats;		  /* CLI_CSV and CLI_MARKDOWN add their options */
	/* Operands are a command: options end at it, and results then go to standard error. */
	bool runs_command;
	bool always_stderr;		   /* they go there without a command too */
	bool file_operands;		   /* for completion */
	int min_operands, max_operands;	   /* a maximum of -1, or @runs_command, means any number */
	int (*run)(struct cli_call *call); /* Return: the exit status. */
};

/* At file scope: CLI_COMMAND(stat) = { .name = "stat", ... }; */
#define CLI_COMMAND(id)                                                               \
	static const struct cli_command id##_definition;                              \
	static const struct cli_command *id##_entry                                   \
		__attribute__((used, section("steady_commands"))) = &id##_definition; \
	static const struct cli_command id##_definition

/* Return: this program's commands, sorted by name. */
const struct cli_command *const *cli_commands(size_t *count);
const struct cli_command *cli_command_find(const char *name);

/* Messages go to standard error, after "steadycount: ". */
void cli_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Return: @status. */
int cli_fail(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Each points to --help. Return: CLI_USAGE. */
int cli_usage_error(const struct cli_call *call, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
int cli_point_to_help(const struct cli_call *call);
/* Print the message and remedy of @error. Return: @status. */
int cli_report(int status, const struct steady_error *error);
/* The exit status for a failure of the library: 2 for bad input, 126 or 127, or else 125. */
int cli_status_of(const struct steady_error *error);

/* Return: @pointer. If it is NULL, memory has run out: say so, and exit with 125. */
void *cli_need(void *pointer) __attribute__((returns_nonnull));

/* Accepted by --source, in the order of enum steady_source. */
extern const char *const cli_sources[];

#endif
