/* hold counters N COMMAND... pins N counters of CPU 0, and hold pages N maps up to N pages. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "hardware/naive.h"

#define COUNTERS_MAX 8

static void map_pages(int count)
{
	while (count-- &&
	       mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED,
		    naive_open(naive_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY), 0, -1, -1),
		    0) != MAP_FAILED)
		continue;
}

int main(int argc, char **argv)
{
	int count = argc > 3 ? (int)strtol(argv[2], NULL, 10) : 0, fds[COUNTERS_MAX], status;

	if (count > 0 && !strcmp(argv[1], "pages"))
		map_pages(count);
	else if (count > 0 && count <= COUNTERS_MAX)
		rival_pins(fds, count);
	else
		return 2;
	if (!fork()) {
		execvp(argv[3], argv + 3);
		_exit(127);
	}
	return wait(&status) < 0 ? 2 : WEXITSTATUS(status);
}
