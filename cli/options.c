#include "options.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/cpus.h"
#include "render/draft.h"
#include "render/text.h"

#define MAX_TIME_NS 86400e9
#define FIRST_LONG_OPTION 256 /* above every letter */

const char *const cli_sources[] = {
	[STEADY_SOURCE_AUTO] = "auto",
	[STEADY_SOURCE_PMU] = "pmu",
	[STEADY_SOURCE_KERNEL] = "",
	[STEADY_SOURCE_TRANSLATOR] = "translator",
	NULL,
};

/* What one option has been given so far. */
struct given {
	const char *last;
	char *joined;
};

static struct shared_options values;

static const struct {
	unsigned format; /* that a command must offer */
	struct cli_option option;
} shared_table[] = {
	{ 0, { "json", 0, NULL, "write the result as JSON", .flag = &values.json } },
	{ CLI_CSV, { "csv", 0, NULL, "write the result as CSV", .flag = &values.csv } },
	{ CLI_MARKDOWN,
	  { "markdown", 0, NULL, "write the result as Markdown", .flag = &values.markdown } },
	{ 0,
	  { "output", 'o', "FILE",
	    "write the result to FILE, or with - to standard output; %h, %p and %r become the "
	    "host, the process ID and the MPI or Slurm rank",
	    .text = &values.output } },
	{ 0,
	  { "append", 0, NULL, "with -o, add to FILE and keep what it holds",
	    .flag = &values.append } },
	{ 0, { "help", 'h', NULL, "show this help", .flag = &values.help } },
};

int cli_point_to_help(const struct cli_call *call)
{
	fprintf(stderr, "See 'steadycount %s --help'.\n", call->command->name);
	return CLI_USAGE;
}

size_t options_of(const struct cli_command *command, const struct cli_option *options[OPTIONS_MAX])
{
	size_t count = 0;

	for (const struct cli_option *option = command->options; option && option->name; option++)
		options[count++] = option;
	for (size_t i = 0; i < sizeof(shared_table) / sizeof(*shared_table); i++)
		if (!(shared_table[i].format & ~command->formats))
			options[count++] = &shared_table[i].option;
	return count;
}

void options_write_choices(FILE *out, const struct cli_option *option, const char *separator)
{
	const char *before = "";

	for (const char *const *choice = option->choices; *choice; choice++) {
		if (**choice) {
			fprintf(out, "%s%s", before, *choice);
			before = separator;
		}
	}
}

static int set_number(const struct cli_call *call, const struct cli_option *option,
		      const char *text)
{
	uint64_t maximum = option->maximum ? option->maximum : INT_MAX;
	char *end;

	errno = 0;
	*option->number = strtoull(text, &end, 10);
	if (end > text && !errno && !strchr(text, '-') && !*text_skip_spaces(end) &&
	    *option->number >= option->minimum && *option->number <= maximum)
		return 0;
	return cli_usage_error(
		call, "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
		option->name, option->minimum, maximum, text);
}

static int set_time(const struct cli_call *call, const struct cli_option *option, const char *text)
{
	static const struct {
		const char *name;
		double ns;
	} units[] = {
		{ "ns", 1 }, { "us", 1e3 }, { "\xc2\xb5s", 1e3 }, { "ms", 1e6 }, { "s", 1e9 }
	};
	char *rest, unit[8] = "", extra;
	double number = strtod(text, &rest);
	bool has_unit = sscanf(rest, "%7s %c", unit, &extra) == 1;

	for (size_t i = 0; has_unit && i < sizeof(units) / sizeof(*units); i++) {
		double value = number * units[i].ns;

		if (strcasecmp(unit, units[i].name) == 0 && value >= 1 && value <= MAX_TIME_NS) {
			*option->time_ns = (uint64_t)(value + 0.5);
			return 0;
		}
	}
	return cli_usage_error(call,
			       "--%s takes a time with its unit, such as 200us, 5ms or 2s, of up "
			       "to a day, not '%s'",
			       option->name, text);
}

static int set_choice(const struct cli_call *call, const struct cli_option *option,
		      const char *text)
{
	const char *word = text_skip_spaces(text);
	char choices[256] = "";
	FILE *stream;

	for (int i = 0; option->choices[i]; i++) {
		size_t length = strlen(option->choices[i]);

		if (length && strncasecmp(word, option->choices[i], length) == 0 &&
		    !*text_skip_spaces(word + length)) {
			*option->choice = i;
			return 0;
		}
	}
	stream = cli_need(fmemopen(choices, sizeof(choices), "w"));
	options_write_choices(stream, option, ", ");
	fclose(stream);
	return cli_usage_error(call, "--%s takes one of %s, not '%s'", option->name, choices, text);
}

/* Lists of events and of CPUs add up. */
static const char *join(struct given *given, const char *text)
{
	char *before = given->joined;

	given->joined = draft_format("%s%s%s", before ?: "", before ? "," : "", text);
	free(before);
	return given->joined;
}

static int check_cpus(const struct cli_call *call, const struct cli_option *option,
		      const char *text)
{
	struct steady_error error;
	struct cpus cpus;

	if (cpus_parse(text, &cpus, &error) < 0)
		return cli_usage_error(call, "--%s: %s", option->name, error.message);
	if (cpus_count(&cpus) == 0)
		return cli_usage_error(call, "--%s takes a list of CPUs, such as 0-3,8",
				       option->name);
	return 0;
}

void cli_list_add(struct cli_list *list, const char *text)
{
	list->items = cli_need(reallocarray(list->items, list->count + 2, sizeof(*list->items)));
	list->items[list->count++] = text;
	list->items[list->count] = NULL;
}

/* Return: the length of NAME in an argument of the form NAME[=VALUE] or [NAME=]VALUE. */
static size_t name_length(const struct cli_option *option, const char *text)
{
	return *option->argument == '[' && !strchr(text, '=') ? 0 : strcspn(text, "=");
}

/* Return: an earlier value of @option that @text would replace, or NULL. */
static const char *replaced_by(const struct cli_option *option, const struct given *given,
			       const char *text)
{
	if (!given->last || option->events || option->cpus)
		return NULL;
	if (!option->list)
		return (option->choice ? strcasecmp : strcmp)(given->last, text) ? given->last
										 : NULL;
	for (size_t i = 0; strchr(option->argument, '=') && i < option->list->count; i++) {
		const char *item = option->list->items[i];
		size_t length = name_length(option, item);

		if (length == name_length(option, text) && strncmp(item, text, length) == 0 &&
		    strcmp(item, text) != 0)
			return item;
	}
	return NULL;
}

static int set_option(const struct cli_call *call, const struct cli_option *option,
		      struct given *given, const char *text)
{
	const char *replaced = replaced_by(option, given, text);

	if (replaced)
		return cli_usage_error(call, "--%s was given twice, as '%s' and as '%s'; keep one",
				       option->name, replaced, text);
	given->last = text;
	if (option->given)
		*option->given = true;
	if (option->refusal)
		return cli_usage_error(call, "%s", option->refusal);
	if (option->number)
		return set_number(call, option, text);
	if (option->time_ns)
		return set_time(call, option, text);
	if (option->choice)
		return set_choice(call, option, text);
	if (option->cpus && check_cpus(call, option, text))
		return CLI_USAGE;
	if (option->cpus)
		*option->cpus = join(given, text);
	else if (option->flag)
		*option->flag = true;
	else if (option->events)
		*option->events = join(given, text);
	else if (option->list)
		cli_list_add(option->list, text);
	else if (*text)
		*option->text = text;
	else
		return cli_usage_error(call, "--%s was given an empty %s", option->name,
				       option->argument);
	return 0;
}

/* The options of a command, in the forms that getopt_long() takes. */
struct getopt_tables {
	size_t count;
	const struct cli_option *options[OPTIONS_MAX];
	struct option longs[OPTIONS_MAX + 1];
	char letters[2 * OPTIONS_MAX + 2];
};

static void fill_tables(struct getopt_tables *tables, const struct cli_command *command)
{
	char *letter = tables->letters;

	tables->count = options_of(command, tables->options);
	if (command->runs_command)
		*letter++ = '+';
	for (size_t i = 0; i < tables->count; i++) {
		const struct cli_option *option = tables->options[i];
		int has_argument = option->refusal ? optional_argument : option->argument != NULL;

		tables->longs[i] = (struct option){ option->name, has_argument, NULL,
						    FIRST_LONG_OPTION + (int)i };
		if (option->letter)
			*letter++ = option->letter;
		if (option->letter && option->argument)
			*letter++ = ':';
	}
}

/* Return: its index, or -1. */
static int option_for(const struct getopt_tables *tables, int code)
{
	for (size_t i = 0; i < tables->count; i++)
		if (code == tables->options[i]->letter || code == tables->longs[i].val)
			return (int)i;
	return -1;
}

static int check_operands(const struct cli_call *call)
{
	const struct cli_command *command = call->command;

	if (call->argc < command->min_operands)
		return cli_usage_error(call, "too few arguments; the form is: %s %.*s",
				       command->name, (int)strcspn(command->usage, "\n"),
				       command->usage);
	if (!command->runs_command && command->max_operands >= 0 &&
	    call->argc > command->max_operands)
		return cli_usage_error(call, "unexpected argument '%s'",
				       call->argv[command->max_operands]);
	return 0;
}

int options_parse(struct cli_call *call, int argc, char **argv, struct shared_options *shared)
{
	static char program[] = "steadycount";
	static struct given given[OPTIONS_MAX];
	struct getopt_tables tables = { 0 };
	int code;

	fill_tables(&tables, call->command);
	argv[0] = program; /* getopt begins its own messages with it */
	while (!values.help &&
	       (code = getopt_long(argc, argv, tables.letters, tables.longs, NULL)) != -1) {
		int index = option_for(&tables, code);

		if (index < 0)
			return cli_point_to_help(call);
		if (set_option(call, tables.options[index], &given[index], optarg))
			return CLI_USAGE;
	}
	*shared = values;
	if (values.help)
		return 0;
	if (values.json + values.csv + values.markdown > 1)
		return cli_usage_error(call, "choose one output format");
	if (values.append && !values.output)
		return cli_usage_error(call, "--append needs -o FILE");
	call->view.format =
		values.json * CLI_JSON | values.csv * CLI_CSV | values.markdown * CLI_MARKDOWN;
	call->argc = argc - optind;
	call->argv = argv + optind;
	return check_operands(call);
}
