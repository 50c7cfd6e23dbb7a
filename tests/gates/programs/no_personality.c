/* Usage: no_personality COMMAND... Forbids personality(), as a container's default policy does. */
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "programs/scenarios/filter.h"

int main(int argc, char **argv)
{
	if (filter_one_call(SYS_personality, SECCOMP_RET_ERRNO | EPERM, SECCOMP_RET_ALLOW))
		execvp(argv[1], argv + 1);
	return 126;
}
