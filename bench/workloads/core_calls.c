/* Usage: core_calls bare|measured CALLS. Call plain() as `cores` would, with or without it. */
#include <sched.h>
#include <stdlib.h>
#include <steadycount/cores.h>
#include <string.h>

#define ROUNDS 5

void plain(void *unused);

static int call_bare(size_t calls)
{
	cpu_set_t allowed, only;

	sched_getaffinity(0, sizeof(allowed), &allowed);
	for (int visit = 0; visit < ROUNDS * CPU_SETSIZE; visit++) {
		if (!CPU_ISSET(visit % CPU_SETSIZE, &allowed))
			continue;
		CPU_ZERO(&only);
		CPU_SET(visit % CPU_SETSIZE, &only);
		sched_setaffinity(0, sizeof(only), &only);
		for (size_t i = 0; i <= calls; i++)
			plain(NULL);
	}
	return 0;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;

	const struct steady_cores_options options = { .size = sizeof(options),
						      .calls = strtoul(argv[2], NULL, 10) };

	if (strcmp(argv[1], "bare") == 0)
		return call_bare(options.calls);

	struct steady_cores *cores = steady_cores_run(plain, NULL, &options, NULL);
	bool failed = !cores;

	steady_cores_free(cores);
	return failed;
}
