/* What regions.c times, through PAPI. Its stop always reads. */
#include <papi.h>

#include "timing.h"

static int open_set(void)
{
	int set = PAPI_NULL;

	REQUIRE(PAPI_create_eventset(&set) == PAPI_OK);
	REQUIRE(PAPI_add_named_event(set, "perf::TASK-CLOCK") == PAPI_OK);
	REQUIRE(PAPI_add_named_event(set, "perf::PAGE-FAULTS") == PAPI_OK);
	return set;
}

static void close_set(int set)
{
	REQUIRE(PAPI_cleanup_eventset(set) == PAPI_OK && PAPI_destroy_eventset(&set) == PAPI_OK);
}

int main(void)
{
	long long values[2];

	REQUIRE(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
	int set = open_set();
	TIME("start and stop", 5000, (PAPI_start(set), PAPI_stop(set, NULL)));
	TIME("with a read", 5000, (PAPI_start(set), PAPI_stop(set, values)));
	REQUIRE(values[0] > 0);
	TIME("open and close", 20, close_set(open_set()));
	return 0;
}
