#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

int error_set(struct steady_error *error, int code, const char *cause, const char *format, ...)
{
	va_list arguments;

	if (!error)
		return -code;
	error->code = code;
	snprintf(error->cause, sizeof(error->cause), "%s", cause);
	va_start(arguments, format);
	vsnprintf(error->message, sizeof(error->message), format, arguments);
	va_end(arguments);
	error->remedy[0] = '\0';
	return -code;
}

void error_set_remedy(struct steady_error *error, const char *format, ...)
{
	va_list arguments;

	if (!error)
		return;
	va_start(arguments, format);
	vsnprintf(error->remedy, sizeof(error->remedy), format, arguments);
	va_end(arguments);
}

int error_set_words(struct steady_error *error, int code, const char *cause, const char *message,
		    const char *remedy)
{
	error_set(error, code, cause, "%s", message ? message : "");
	error_set_remedy(error, "%s", remedy ? remedy : "");
	return -code;
}

int error_no_memory(struct steady_error *error)
{
	return error_set(error, ENOMEM, "no-memory", "out of memory");
}
