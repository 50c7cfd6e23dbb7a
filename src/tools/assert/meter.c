/* Measuring one block, from the same start whatever ran before it. */
#include <errno.h>
#include <steadycount/test.h>

#include "tools/assert/settings.h"
#include "tools/baseline/cost.h"

#define PAGE 4096

static void open_meter(struct steady_meter *meter, const char *events, bool stacks)
{
	static const char *const sources[] = { "translator", "pmu", NULL };
	int saved_errno = errno;
	int on_pmu = setting_choice("STEADYCOUNT_SOURCE", sources, &meter->error);
	const struct steady_options options = {
		.size = sizeof(options),
		.source = on_pmu ? STEADY_SOURCE_PMU : STEADY_SOURCE_TRANSLATOR,
		.profile = !on_pmu,
		.stacks = !on_pmu && stacks,
		.threads = true, /* or work handed to a new thread would pass any budget */
	};

	meter->set = NULL;
	if (on_pmu >= 0)
		meter->set = steady_open(on_pmu ? "instructions" : events, &options, &meter->error);
	steady_bind_now();
	/* A set allocates at its first start, which would disturb the settled heap. */
	steady_start(meter->set);
	steady_stop(meter->set);
	meter->held = steady_heap_settle();
	errno = saved_errno;
}

void steady_meter_open(struct steady_meter *meter)
{
	open_meter(meter, STEADY_COST_EVENTS, false);
}

void steady_meter_open_events(struct steady_meter *meter, const char *events)
{
	open_meter(meter, events, true);
}

size_t steady_meter_padding(void)
{
	return (uintptr_t)__builtin_frame_address(0) % PAGE + sizeof(max_align_t);
}

struct steady_cost *steady_meter_cost(struct steady_meter *meter)
{
	int saved_errno = errno;
	struct steady_cost *cost =
		meter->set ? steady_cost_of(meter->set) : cost_unmeasured(&meter->error);

	errno = saved_errno;
	return cost;
}

void steady_meter_close(struct steady_meter *meter)
{
	steady_close(meter->set);
	steady_heap_release(meter->held);
	meter->set = NULL;
	meter->held = NULL;
}
