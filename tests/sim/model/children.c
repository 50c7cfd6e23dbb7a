/* A child that inherits the thread's events, runs while the thread sleeps, and ends. */
#include "model.h"

#define CONTEXT_TEARDOWN_NS 20000

void sim_child(int cpu, uint64_t ns)
{
	int parent_cpu = world.cpu;

	world.in_child = true;
	world.cpu = cpu;
	for_each_event (event)
		event->idle_ns = 0;
	schedule_all();
	sim_run(ns);
	for_each_event (event) {
		if (!event->attr.inherit || event->cpu_wide)
			continue;
		/*
		 * __perf_remove_from_context() calls sync_child_event() before it brings the times
		 * of an inactive event up to date.
		 */
		if (world.kernel_quirks & SIM_EXIT_LOSES_TIME)
			event->enabled -= event->idle_ns;
		/* perf_event_exit_task() ends the hardware context first, then the software one. */
		if ((world.kernel_quirks & SIM_TWO_CONTEXTS) && !event->core && !event->moved_to &&
		    event->state == STATE_ACTIVE) {
			event->enabled += CONTEXT_TEARDOWN_NS;
			event->running += CONTEXT_TEARDOWN_NS;
		}
	}
	world.in_child = false;
	world.cpu = parent_cpu;
	schedule_all();
}
