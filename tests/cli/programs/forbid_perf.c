/* Run a command with perf_event_open forbidden, as a container's default profile does. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "programs/scenarios/filter.h"

static bool refuse(int call)
{
	return filter_one_call(call, SECCOMP_RET_ERRNO | EPERM, SECCOMP_RET_ALLOW);
}

/* The variable ALSO_FORBID names one more thing that the sandbox lacks. */
static bool forbid_more(const char *what)
{
	if (what && strcmp(what, "shared-memory") == 0)
		return refuse(SYS_shmget);
	return !what || (strcmp(what, "executable-memory") == 0 && forbid_generated_code());
}

int main(int argc, char **argv)
{
	if (argc > 1 && refuse(SYS_perf_event_open) && forbid_more(getenv("ALSO_FORBID")))
		execvp(argv[1], argv + 1);
	perror("forbid_perf");
	return 99;
}
