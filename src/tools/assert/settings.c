#include "tools/assert/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

#define SPACES " \t\r\n"

int setting_choice(const char *name, const char *const *words, struct steady_error *error)
{
	const char *given = getenv(name) ?: "", *value = given + strspn(given, SPACES);

	if (!*value)
		return 0;
	for (int i = 0; words[i]; i++) {
		size_t length = strlen(words[i]);

		if (strncasecmp(value, words[i], length) == 0 &&
		    !value[length + strspn(value + length, SPACES)])
			return i;
	}
	return error_set(error, EINVAL, "bad-argument", "%s is \"%s\", but must be %s or %s", name,
			 given, words[0], words[1]);
}
