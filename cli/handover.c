#include "handover.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "command.h"

static char **arguments;

void handover_init(int argc, char **argv)
{
	arguments = cli_need(calloc(argc + 1, sizeof(*arguments)));
	memcpy(arguments, argv, argc * sizeof(*arguments));
}

void handover_to_analysis(void)
{
#ifdef ANALYSIS_PROGRAM /* its path from this program's directory */
	const char *name = (const char *)getauxval(AT_EXECFN);
	char self[PATH_MAX], path[PATH_MAX + sizeof(ANALYSIS_PROGRAM) + 1];

	if (!realpath("/proc/self/exe", self) && !realpath(name, self))
		exit(cli_fail(CLI_UNMEASURED, "cannot find %s: %s", name, strerror(errno)));
	*strrchr(self, '/') = '\0';
	snprintf(path, sizeof(path), "%s/%s", self, ANALYSIS_PROGRAM);
	execv(path, arguments);
	exit(cli_fail(CLI_UNMEASURED, "cannot run %s, which is part of steadycount: %s", path,
		      strerror(errno)));
#endif
}
