#include "handover.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/installed.h"
#include "command.h"

#ifdef ANALYSIS_PROGRAM
static char **arguments;

void handover_init(int argc, char **argv)
{
	arguments = cli_need(calloc(argc + 1, sizeof(*arguments)));
	memcpy(arguments, argv, argc * sizeof(*arguments));
}

void handover_to_analysis(void)
{
	char path[PATH_MAX];

	if (installed_program(ANALYSIS_PROGRAM, path) < 0)
		exit(cli_fail(CLI_UNMEASURED,
			      "cannot find libexec/" ANALYSIS_PROGRAM
			      ", which is part of steadycount\n"
			      "keep bin and libexec side by side when moving or copying them"));
	execv(path, arguments);
	exit(cli_fail(CLI_UNMEASURED, "cannot run %s: %s", path, strerror(errno)));
}
#else
void handover_init(int argc, char **argv)
{
}

void handover_to_analysis(void)
{
}
#endif
