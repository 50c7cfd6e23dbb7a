/* Reading the small text files of sysfs and procfs. */
#include "host/host.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static ssize_t read_trimmed(char *text, size_t size, const char *format, va_list arguments)
{
	char path[PATH_MAX];
	ssize_t length;

	text[0] = '\0';
	if (vsnprintf(path, sizeof(path), format, arguments) >= (int)sizeof(path))
		return -ENAMETOOLONG;
	length = host_file_read(path, text, size);
	while (length > 0 && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	return length;
}

ssize_t host_text(char *text, size_t size, const char *format, ...)
{
	va_list arguments;
	ssize_t length;

	va_start(arguments, format);
	length = read_trimmed(text, size, format, arguments);
	va_end(arguments);
	return length;
}

long host_number(long fallback, const char *format, ...)
{
	va_list arguments;
	char text[32], *end;
	long number;

	va_start(arguments, format);
	read_trimmed(text, sizeof(text), format, arguments);
	va_end(arguments);
	number = strtol(text, &end, 10);
	return end == text ? fallback : number;
}

bool host_cpus(struct cpus *cpus, const char *format, ...)
{
	va_list arguments;
	char text[4096];
	ssize_t length;

	va_start(arguments, format);
	length = read_trimmed(text, sizeof(text), format, arguments);
	va_end(arguments);
	return cpus_parse(length > 0 ? text : "", cpus, NULL) == 0 && length > 0;
}

const char *host_field(const char *text, const char *key)
{
	size_t length = strlen(key);

	for (const char *line = text; *line; line += *line == '\n') {
		if (strncmp(line, key, length) == 0) {
			const char *colon = line + length + strspn(line + length, " \t");

			if (*colon == ':')
				return colon + 1 + strspn(colon + 1, " \t");
		}
		line = strchrnul(line, '\n');
	}
	return NULL;
}
