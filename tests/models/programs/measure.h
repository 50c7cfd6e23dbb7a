/* MEASURE(f) counts one call: in a span, or with REGIONS in a region of the events in $EVENTS. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <steadycount/span.h>
#include <string.h>

#define CASE __attribute__((noinline)) void
#define MEASURE(function) measure(#function, function)
#define IF_NAMED(function)                      \
	if (!strcmp(argv[argc - 1], #function)) \
	MEASURE(function)
#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")

#ifdef REGIONS
#include <steadycount.h>

static inline void measure(const char *name, void (*function)(void))
{
	struct steady_set *set = steady_open(getenv("EVENTS"), NULL, NULL);
	char *events = strdup(getenv("EVENTS"));
	uint64_t count;

	if (!set || steady_start(set))
		exit(3);
	function();
	steady_stop(set);
	for (char *event = strtok(events, ","); event; event = strtok(NULL, ",")) {
		if (steady_count(set, event, &count)) {
			fprintf(stderr, "%s is not counted in %s\n", event, name);
			exit(4);
		}
		printf("%s %s %lu\n", name, event, count);
	}
	free(events);
	steady_close(set);
}
#else
static inline void measure(const char *name, void (*function)(void))
{
	STEADY_BEGIN(name);
	function();
	STEADY_END();
}
#endif
