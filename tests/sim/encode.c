/* encode MACHINE LIST: print how each event is encoded there, as a line of JSON. */
#include <inttypes.h>
#include <stdio.h>

#include "events/events.h"
#include "sim/sim.h"

static void print_term(const struct event_term *term)
{
	printf("{\"subtract\": %d, \"codes\": [", term->subtract);
	for (int i = 0; i < pmus_core()->count; i++) {
		const struct event_code *code = &term->codes[i];

		printf("%s", i ? ", " : "");
		if (code->valid)
			printf("[%" PRIu32 ", %" PRIu64 ", %" PRIu64 "]", code->type, code->config,
			       code->config1);
		else
			printf("null");
	}
	printf("]}");
}

int main(int argc, char **argv)
{
	struct steady_error error;
	struct event_list list;

	if (argc != 3)
		return 2;
	sim_boot(argv[1]);
	if (event_list_parse(argv[2], &list, &error)) {
		fprintf(stderr, "%s\n", error.message);
		return 1;
	}
	for (const struct event *event = list.events; event < list.events + list.count; event++) {
		printf("{\"modes\": %u, \"flags\": %u, \"terms\": [", event->modes, event->flags);
		for (int i = 0; i < event->term_count; i++) {
			printf("%s", i ? ", " : "");
			print_term(&event->terms[i]);
		}
		printf("]}\n");
	}
	event_list_free(&list);
	return 0;
}
