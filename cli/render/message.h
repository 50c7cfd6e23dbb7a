/* Messages on standard error, and the exit statuses that go with them. */
#ifndef CLI_RENDER_MESSAGE_H
#define CLI_RENDER_MESSAGE_H

#include <steadycount.h>

#include "base/array.h"

enum cli_exit {
	CLI_OK = 0,
	CLI_OVER_LIMIT = 1,
	CLI_USAGE = 2, /* also an unknown event, or a malformed or unreadable input */
	CLI_UNMEASURED = 125,
	CLI_CANNOT_EXECUTE = 126,
	CLI_NOT_FOUND = 127,
};

/* Each message follows "steadycount: ". */
void cli_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Return: @status. */
int cli_fail(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Print the message and remedy of @error. Return: @status. */
int cli_report(int status, const struct steady_error *error);
/* The exit status for a failure of the library: 2 for bad input, 126 or 127, or else 125. */
int cli_status_of(const struct steady_error *error);

/* Return: @pointer. If it is NULL, memory has run out: say so, and exit with 125. */
void *cli_need(void *pointer) __attribute__((returns_nonnull));
_Noreturn void cli_out_of_memory(void);
/* As array_append(), and likewise. */
#define cli_append(...) (array_append(__VA_ARGS__) ? (void)0 : cli_out_of_memory())

#endif
