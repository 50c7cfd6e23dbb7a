/* Subcommands. Parsing, --help, manual pages and completion all derive from these tables. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <steadycount.h>

#include "render/message.h"
#include "render/view.h"

/* The values of an option that may be repeated. @items is NULL, or ends with NULL. */
struct cli_list {
	const char **items;
	size_t count;
};

void cli_list_add(struct cli_list *list, const char *text);

/*
 * One option. Set exactly one of the targets; it keeps its initial value unless the user speaks.
 * To give it twice with different values is an error, unless its target is a list.
 */
struct cli_option {
	const char *name; /* the long form, without dashes; NULL ends a table */
	char letter;	  /* the short form, or 0 */
	/* In capitals; NULL for a flag. FILE, DIR, PID and LIST (of events) can be completed. */
	const char *argument;
	const char *help; /* a phrase in lower case; NULL hides the option */

	bool *flag;
	const char **text;
	const char **events; /* a repeated option adds to the list */
	const char **cpus;   /* the same, for a list of CPUs that is not empty */
	uint64_t *number;    /* from @minimum to @maximum; a @maximum of 0 means INT_MAX */
	uint64_t *time_ns;   /* given with a unit, such as 200us; up to a day */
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
	/*
	 * Write the result to @view.out. It is delivered whole when run() returns, atomically if to
	 * a file; if nothing was written, no file is touched. See also cli_flush().
	 */
	struct view view;
	bool has_output; /* -o was given */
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

/* Each points to --help. Return: CLI_USAGE. */
int cli_point_to_help(const struct cli_call *call);
#define cli_usage_error(call, ...) (cli_warn(__VA_ARGS__), cli_point_to_help(call))

/* Accepted by --source, in the order of enum steady_source. */
extern const char *const cli_sources[];

#endif
