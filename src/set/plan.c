/* The passes that a set would take, without counting anything. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "perf/limits.h"
#include "perf/packing.h"
#include "perf/trial.h"
#include "set/list.h"

struct plan {
	struct steady_plan public;
	struct steady_set *set;
	struct steady_planned_event *events;
	char (*meanings)[MEANING_SIZE];
	struct steady_error limits[LIMITS_MAX + 1];
	ARRAY(char *) addable;
	bool out_of_memory;
};

static void describe_events(struct plan *plan)
{
	static const char *const kinds[] = {
		[EVENT_HARDWARE] = "hardware",	[EVENT_SOFTWARE] = "software",
		[EVENT_WALL_TIME] = "software", [EVENT_MODE_TIME] = "software",
		[EVENT_DEVICE] = "device",
	};
	const struct steady_set *set = plan->set;

	for (int i = 0; i < set->size; i++) {
		const struct slot *slot = &set->slots[i];
		struct steady_planned_event *event = &plan->events[i];

		event_meaning(slot->event, plan->meanings[i], MEANING_SIZE);
		event->info = list_describe(slot, kinds[slot->event->kind], plan->meanings[i]);
		event->pass = event->info.cause ? -1 : slot->pass;
	}
	/* A pass whose events all find the counters busy is no pass. */
	for (int pass = 0; pass < set->pass_count; pass++) {
		bool used = false;

		for (int i = 0; i < set->size; i++) {
			if (set->slots[i].pass == pass && plan->events[i].pass >= 0) {
				plan->events[i].pass = (int)plan->public.pass_count;
				used = true;
			}
		}
		plan->public.pass_count += used;
	}
}

static void find_limits(struct plan *plan)
{
	const struct steady_set *set = plan->set;
	int offcore = 0, hardware = 0;

	for (int i = 0; i < set->size; i++) {
		if (set->slots[i].on_perf && set->slots[i].event->kind == EVENT_HARDWARE) {
			hardware++;
			offcore += packing_needs_offcore(set->slots[i].event);
		}
	}
	if (offcore > OFFCORE_REGISTERS) {
		error_set(plan->limits, ENOSPC, "offcore",
			  "%d of the events need an offcore register, and each CPU has %d", offcore,
			  OFFCORE_REGISTERS);
		error_set_remedy(plan->limits, "count them in passes, with --rerun");
		plan->public.limit_count++;
	}
	if (hardware)
		plan->public.limit_count +=
			limits_find(plan->limits + plan->public.limit_count, LIMITS_MAX);
}

static bool fits_a_pass(const struct steady_set *set, const struct slot *slot)
{
	bool translated = set->translation.request.events;
	int members[EVENT_MAX_TERMS];

	if (slot->absence || slot->busy)
		return false;
	if (slot->source == STEADY_SOURCE_TRANSLATOR ||
	    (translated && slot->event->kind == EVENT_HARDWARE &&
	     slot->event->flow != EVENT_FLOW_NONE))
		return translated;
	for (int i = 0; i < set->pass_count; i++) {
		const struct pass *pass = &set->passes[i];
		struct group group = { .kind = EVENT_HARDWARE };

		if (pass->translated)
			continue;
		if (pass->hardware_groups)
			group = pass->groups.groups[1];
		if (slot->event->kind != EVENT_HARDWARE ||
		    packing_add(&group, slot->event, set->scope.options.max_counters, members))
			return true;
	}
	return false;
}

static void consider(const struct catalogue_entry *entry, const struct slot *slot, void *context)
{
	struct plan *plan = context;
	char *name;

	for (int i = 0; i < plan->set->size; i++)
		if (strcasecmp(plan->set->slots[i].event->name, entry->name) == 0 ||
		    strcasecmp(plan->set->slots[i].event->name, entry->alias) == 0)
			return;
	if (!fits_a_pass(plan->set, slot))
		return;
	name = strdup(entry->name);
	if (!name || !array_append(&plan->addable, name)) {
		free(name);
		plan->out_of_memory = true;
	}
}

static int fill(struct plan *plan, bool what_else)
{
	const struct steady_set *set = plan->set;

	plan->events = calloc(set->size, sizeof(*plan->events));
	plan->meanings = calloc(set->size, MEANING_SIZE);
	if (!plan->events || !plan->meanings)
		return -ENOMEM;
	describe_events(plan);
	find_limits(plan);
	if (what_else && list_visit(&set->scope, CATALOGUE_ALL, NULL, consider, plan))
		return -ENOMEM;
	plan->public.event_count = set->size;
	plan->public.events = plan->events;
	plan->public.limits = plan->limits;
	plan->public.addable = (const char *const *)plan->addable.items;
	plan->public.addable_count = plan->addable.count;
	return plan->out_of_memory ? -ENOMEM : 0;
}

struct steady_plan *steady_plan(const char *events, const struct steady_options *options,
				bool what_else, struct steady_error *error)
{
	struct plan *plan = calloc(1, sizeof(*plan));

	if (!plan) {
		error_no_memory(error);
		return NULL;
	}
	trial_forget();
	plan->set = set_prepare(events, options, true, error);
	if (plan->set && fill(plan, what_else) == 0)
		return &plan->public;
	if (plan->set)
		error_no_memory(error);
	steady_plan_free(&plan->public);
	return NULL;
}

void steady_plan_free(struct steady_plan *public)
{
	struct plan *plan = (struct plan *)public;

	if (!plan)
		return;
	for (size_t i = 0; i < plan->addable.count; i++)
		free(plan->addable.items[i]);
	free(plan->addable.items);
	free(plan->meanings);
	free(plan->events);
	direct_steady_close(plan->set);
	free(plan);
}
