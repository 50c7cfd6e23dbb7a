/*
 * call_body LIBRARY EVENTS [stepped]: count the library's body() in a region, and print a line
 * "EVENT VALUE STATUS" for each event. With "stepped", have the oracle count the call instead.
 */
#include <dlfcn.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include <steadycount.h>

#include "check.h"

typedef int set_call(struct steady_set *set);
int bracket(struct steady_set *set, set_call *start, int (*body)(void), set_call *stop);

static void print_readings(struct steady_set *set)
{
	for (size_t i = 0; i < steady_size(set); i++) {
		struct steady_reading reading;

		CHECK(steady_read_at(set, i, &reading) == 0);
		printf("%s %" PRIu64 " %s\n", reading.event, reading.value,
		       steady_status_name(reading.status));
	}
}

int main(int argc, char **argv)
{
	struct steady_options options = { .size = sizeof(options),
					  .source = STEADY_SOURCE_TRANSLATOR };

	CHECK(argc >= 3);
	void *library = dlopen(argv[1], RTLD_LAZY);
	CHECK(library);
	int (*body)(void) = dlsym(library, "body");
	struct steady_set *set = steady_open(argv[2], &options, NULL);
	CHECK(body && set);
	/* Either way, the body starts with the heap as the library's first use leaves it. */
	CHECK(steady_start(set) == 0 && steady_stop(set) == 0);
	if (argc > 3) {
		sigqueue(getpid(), SIGRTMAX, (union sigval){ .sival_ptr = body });
		return body();
	}
	int status = bracket(set, steady_start, body, steady_stop);
	print_readings(set);
	return status;
}
