#include "base/options.h"

#include <errno.h>
#include <string.h>

#include "base/error.h"

#define OPTIONS_SIZE_MAX 4096

int options_copy(void *own, size_t known, const void *given, const char *type,
		 struct steady_error *error)
{
	if (!given)
		return 0;

	size_t size = *(const size_t *)given;

	if (size < sizeof(size) || size > OPTIONS_SIZE_MAX)
		return error_set(error, EINVAL, "bad-options",
				 "the options' size must be set to sizeof(struct %s)", type);
	for (size_t i = known; i < size; i++)
		if (((const char *)given)[i])
			return error_set(
				error, EINVAL, "bad-options",
				"the options use a field that this release lacks, or were not "
				"zeroed first");
	memcpy(own, given, size < known ? size : known);
	return 0;
}
