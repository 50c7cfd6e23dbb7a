#include "tools/cores/passes.h"

#include "base/error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

const struct steady_options native_options = {
	.size = sizeof(native_options),
	.source = STEADY_SOURCE_PMU,
};

static struct steady_cores_event describe(const struct steady_planned_event *planned, bool single)
{
	const struct steady_event_info *info = &planned->info;

	if (planned->pass < 0)
		return (struct steady_cores_event){ info->name, info->cause, info->detail,
						    info->remedy };
	if (planned->pass > 0 && single)
		return (struct steady_cores_event){
			info->name, "too-many-events",
			"it does not fit on the counters together with the probe's other events",
			"give the probe fewer events, or use steadycount cores, which takes more "
			"passes"
		};
	return (struct steady_cores_event){ .name = info->name };
}

static void append(struct result *result, struct event_pass *pass, int index)
{
	const char *name = result->events[index].name;
	size_t size = strlen(pass->list) + strlen(name) + 2;
	char *list = result_allocate(result, size);

	if (!list)
		return;
	(void)snprintf(list, size, "%s%s%s", pass->list, pass->count ? "," : "", name);
	pass->list = list;
	pass->indexes[pass->count++] = index;
}

static int distribute(struct result *result, const struct steady_plan *plan, bool single,
		      struct passes *passes, struct steady_error *error)
{
	passes->count = plan->pass_count && !single ? plan->pass_count : 1;
	passes->items = result_allocate(result, passes->count * sizeof(*passes->items));
	if (!passes->items)
		return error_no_memory(error);
	for (size_t i = 0; i < passes->count; i++)
		passes->items[i].list = "";
	for (size_t i = 0; i < plan->event_count; i++) {
		struct steady_cores_event event = describe(&plan->events[i], single);

		if (result_find_event(result, event.name) >= 0)
			continue;

		int index = result_add_event(result, &event, error);

		if (index < 0)
			return index;
		if (!event.cause)
			append(result, &passes->items[plan->events[i].pass], index);
	}
	return result->exhausted ? error_no_memory(error) : 0;
}

int passes_plan(struct result *result, const char *events, bool single, struct passes *passes,
		struct steady_error *error)
{
	if (!events[strspn(events, " \t\r\n")])
		return distribute(result, &(struct steady_plan){ 0 }, single, passes, error);

	struct steady_plan *plan = steady_plan(events, &native_options, false, error);
	int status = plan ? distribute(result, plan, single, passes, error) : -EINVAL;

	steady_plan_free(plan);
	return status;
}
