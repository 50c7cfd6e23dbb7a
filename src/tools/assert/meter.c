/* Measuring one block, from the same start whatever ran before it. */
#include <errno.h>
#include <steadycount/test.h>

#include "base/error.h"
#include "tools/assert/others.h"
#include "tools/assert/settings.h"
#include "tools/baseline/cost.h"

#define PAGE 4096

/* What a meter holds between its opening and its closing. */
struct preparation {
	void *free_chunks;
	enum steady_outer_run outer;
	struct others others; /* only with no outer run, which would count them */
};

static struct steady_set *open_set(const char *events, bool stacks, struct steady_error *error)
{
	static const char *const sources[] = { "translator", "pmu", NULL };
	int on_pmu = setting_choice("STEADYCOUNT_SOURCE", sources, error);
	const struct steady_options options = {
		.size = sizeof(options),
		.source = on_pmu ? STEADY_SOURCE_PMU : STEADY_SOURCE_TRANSLATOR,
		.profile = !on_pmu,
		.stacks = !on_pmu && stacks,
		/* Or work that is handed to another thread would pass any budget. */
		.threads = true,
		.whole_command = true,
	};

	return on_pmu < 0 ? NULL : steady_open(on_pmu ? "instructions" : events, &options, error);
}

static void open_meter(struct steady_meter *meter, const char *events, bool stacks)
{
	int saved_errno = errno;
	struct preparation *held = meter->held = calloc(1, sizeof(*held));

	error_no_memory(&meter->error);
	meter->set = held && events ? open_set(events, stacks, &meter->error) : NULL;
	steady_bind_now();
	/* A set allocates at its first start, which would disturb the settled heap. */
	steady_start(meter->set);
	steady_stop(meter->set);
	if (held) {
		held->outer = steady_outer_run();
		if (!held->outer)
			others_begin(&held->others);
		held->free_chunks = steady_heap_settle();
	}
	errno = saved_errno;
}

void steady_meter_open(struct steady_meter *meter)
{
	open_meter(meter, STEADY_COST_EVENTS ",syscalls", false);
}

void steady_meter_open_events(struct steady_meter *meter, const char *events)
{
	open_meter(meter, events, true);
}

size_t steady_meter_padding(void)
{
	return (uintptr_t)__builtin_frame_address(0) % PAGE + sizeof(max_align_t);
}

static void refuse_as_partial(struct steady_cost *cost)
{
	cost->measured = false;
	error_set(&cost->error, ENODATA, "other-threads",
		  "the count of instructions is partial: the block waited while a thread that it "
		  "did not start, or another process, was working");
	error_set_remedy(&cost->error,
			 "run the test under `steadycount check`, CMake's steadycount_add_test() "
			 "or the pytest command, which count every thread and child");
}

static struct steady_cost *cost_of_block(struct steady_set *set, struct preparation *held)
{
	bool others_worked = !held->outer && others_end(&held->others);
	struct steady_cost *cost = steady_cost_of(set);

	if (others_worked && !steady_cost_error(cost) && others_were_awaited(&held->others, cost))
		refuse_as_partial(cost);
	if (held->outer >= STEADY_OUTER_REAL_TIMING) {
		steady_cost_set(cost, STEADY_CPU_PROFILE, steady_stable_cpu());
		steady_cost_set(cost, STEADY_TIMING,
				held->outer == STEADY_OUTER_STABLE ? STEADY_TIMING_FIXED
								   : STEADY_TIMING_REAL);
	}
	return cost;
}

struct steady_cost *steady_meter_cost(struct steady_meter *meter)
{
	int saved_errno = errno;
	struct steady_cost *cost = meter->set ? cost_of_block(meter->set, meter->held)
					      : cost_unmeasured(&meter->error);

	errno = saved_errno;
	return cost;
}

void steady_meter_close(struct steady_meter *meter)
{
	struct preparation *held = meter->held;

	steady_close(meter->set);
	if (held) {
		steady_heap_release(held->free_chunks);
		others_release(&held->others);
		free(held);
	}
	meter->set = NULL;
	meter->held = NULL;
}
