#include "render/message.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "render/progress.h"
#include "render/text.h"

static void say(const char *format, va_list arguments)
{
	char text[8192], *rest = text;
	const char *prefix = "steadycount: ";

	vsnprintf(text, sizeof(text), format, arguments);
	progress_erase();
	for (char *line; (line = strsep(&rest, "\n")); prefix = "  ") {
		fputs(prefix, stderr);
		text_write(stderr, line);
		fputc('\n', stderr);
	}
}

void cli_warn(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say(format, arguments);
	va_end(arguments);
}

int cli_fail(int status, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say(format, arguments);
	va_end(arguments);
	return status;
}

int cli_report(int status, const struct steady_error *error)
{
	return cli_fail(status, "%s%s%s", error->message, *error->remedy ? "\n" : "",
			error->remedy);
}

int cli_status_of(const struct steady_error *error)
{
	if (strcmp(error->cause, "command-not-found") == 0)
		return CLI_NOT_FOUND;
	if (strcmp(error->cause, "cannot-execute") == 0)
		return CLI_CANNOT_EXECUTE;
	if (error->code == EINVAL || strcmp(error->cause, "unknown-event") == 0 ||
	    strncmp(error->cause, "bad-", strlen("bad-")) == 0)
		return CLI_USAGE;
	return CLI_UNMEASURED;
}

void cli_out_of_memory(void)
{
	exit(cli_fail(CLI_UNMEASURED, "out of memory"));
}

void *cli_need(void *pointer)
{
	if (!pointer)
		cli_out_of_memory();
	return pointer;
}
