#include "base/descriptors.h"

#include <sys/resource.h>

static rlim_t first_limit;

bool descriptors_raise_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur == limit.rlim_max)
		return false;
	first_limit = limit.rlim_cur;
	limit.rlim_cur = limit.rlim_max;
	return setrlimit(RLIMIT_NOFILE, &limit) == 0;
}

void descriptors_restore_limit(void)
{
	struct rlimit limit;

	if (first_limit && getrlimit(RLIMIT_NOFILE, &limit) == 0) {
		limit.rlim_cur = first_limit;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}
