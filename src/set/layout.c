/* Sharing a set's events out among passes, and within each pass among groups. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "perf/packing.h"
#include "perf/trial.h"
#include "set/set.h"

/* Best first: the last needs no hardware counter. */
#define SHARED_EVENTS "instructions,cycles,task-clock"

static bool is_hardware(const struct slot *slot)
{
	return slot->on_perf && slot->event->kind == EVENT_HARDWARE;
}

static int add_alone_or_with_software(struct pass *pass, struct slot *slot)
{
	struct group_list *groups = &pass->groups;
	enum event_kind kind = slot->event->kind;

	for (int i = 0; kind == EVENT_SOFTWARE && i < groups->count; i++) {
		slot->position.group = i;
		if (groups->groups[i].kind == kind &&
		    group_add(&groups->groups[i], slot->event, slot->modes, slot->position.members))
			return 0;
	}
	if (!group_list_append(groups, kind))
		return -ENOMEM;
	slot->position.group = groups->count - 1;
	group_add(&groups->groups[slot->position.group], slot->event, slot->modes,
		  slot->position.members);
	return 0;
}

static bool counts_the_caller(const struct scope *scope)
{
	return scope->calling_thread ||
	       (scope->target.process && scope->target.place.pid == getpid());
}

/* A pass's first group is of software events. */
static int fill_pass(struct steady_set *set, int index, const struct group_list *hardware)
{
	struct pass *pass = &set->passes[index];
	bool rerun = set->scope.options.rerun;
	int result = 0, first = rerun ? index : 0;
	int end = rerun && index < hardware->count ? index + 1 : hardware->count;

	if (!group_list_append(&pass->groups, EVENT_SOFTWARE))
		return -ENOMEM;
	pass->user_faults = -1;
	for (int i = first; i < end; i++) {
		if (!group_list_append(&pass->groups, EVENT_HARDWARE))
			return -ENOMEM;
		pass->groups.groups[++pass->hardware_groups] = hardware->groups[i];
	}
	for (int i = 0; !result && i < set->slot_count; i++) {
		struct slot *slot = &set->slots[i];

		if (slot->pass != index)
			continue;
		if (is_hardware(slot))
			slot->position.group += 1 - first;
		else if (slot->on_perf)
			result = add_alone_or_with_software(pass, slot);
		if (slot->usage != USAGE_NONE)
			pass->usage_items |= USAGE_BIT(slot->usage);
		if (slot->checks_children)
			pass->user_faults = group_add_user_faults(pass->groups.groups);
		pass->timed |= slot->event->kind == EVENT_WALL_TIME;
	}
	if (!pass->groups.groups[0].count) {
		/* A software clock stays on, so it shows whether a prctl() stopped the events. */
		if (pass->groups.count > 1 && counts_the_caller(&set->scope))
			pass->groups.groups[0] = group_of_time;
		else if (pass->groups.count == 1)
			pass->groups.count = 0;
	}
	return result;
}

static bool share_hardware(struct steady_set *set, struct event *event, struct group_list *hardware)
{
	unsigned max_counters = set->scope.options.max_counters;
	int members[EVENT_MAX_TERMS];

	if (!event->term_count || trial_event(event, NULL) || !trial_saw_movement(event))
		return false;
	for (int commit = 0; commit < 2; commit++) {
		for (int i = 0; i < hardware->count; i++) {
			struct group group = hardware->groups[i];
			struct slot *slot = &set->slots[set->size + i];

			/* A counter that the pass has anyway will do. */
			for (int j = 0; j < group.count; j++)
				group.counters[j].claimed = false;
			if (!packing_add(&group, event, max_counters, members))
				return false;
			if (!commit)
				continue;
			hardware->groups[i] = group;
			*slot = (struct slot){ .event = event,
					       .source = STEADY_SOURCE_PMU,
					       .pass = i,
					       .on_perf = true,
					       .usage = USAGE_NONE,
					       .position = { i, { members[0] } } };
		}
	}
	return true;
}

/* Give each native pass one more slot, for the same event. It never costs another pass. */
static int share_event(struct steady_set *set, struct group_list *hardware)
{
	struct slot *slots = reallocarray(set->slots, set->size + hardware->count, sizeof(*slots));
	struct survey survey = { .scope = &set->scope };
	struct event *event;
	int result = 0;

	if (!slots)
		return -ENOMEM;
	set->slots = slots;
	if (event_list_parse(SHARED_EVENTS, &set->shared, NULL))
		return -ENOMEM;
	memset(slots + set->size, 0, hardware->count * sizeof(*slots));
	set->slot_count = set->size + hardware->count;
	for (event = set->shared.events; event->kind == EVENT_HARDWARE; event++)
		if (share_hardware(set, event, hardware))
			return 0;
	for (int i = 0; !result && i < hardware->count; i++) {
		slots[set->size + i] = (struct slot){ .event = event, .pass = i };
		result = sources_choose(&survey, &slots[set->size + i]);
	}
	return result;
}

static int pack_hardware(struct steady_set *set, struct group_list *hardware)
{
	struct group_position *positions = calloc((unsigned)set->size, sizeof(*positions));
	bool *wanted = calloc((unsigned)set->size, sizeof(*wanted)), any = false;
	int result = positions && wanted ? 0 : -ENOMEM;

	for (int i = 0; !result && i < set->size; i++)
		any |= wanted[i] = is_hardware(&set->slots[i]);
	if (any)
		result = packing_split(&set->list, wanted, set->scope.options.max_counters,
				       !set->scope.options.rerun && !set->scope.target.take_turns,
				       hardware, positions);
	for (int i = 0; !result && i < set->size; i++) {
		if (wanted[i]) {
			set->slots[i].position = positions[i];
			set->slots[i].pass = set->scope.options.rerun ? positions[i].group : 0;
		}
	}
	free(positions);
	free(wanted);
	return result;
}

/* In one pass with the translator, only cycles and times say anything about the program. */
static void drop_beside_translator(struct steady_set *set)
{
	for (int i = 0; i < set->size; i++) {
		struct slot *slot = &set->slots[i];

		if (is_hardware(slot) && !slot_measures_cost(slot)) {
			slot->source = STEADY_SOURCE_AUTO;
			slot->on_perf = false;
			slot->absence = cause_beside_translator(set->scope.options.scope ==
								STEADY_SCOPE_COMMAND);
		}
	}
}

static int make_passes(struct steady_set *set, const struct group_list *hardware)
{
	bool translated = set->translation.request.events, any_native = false;
	int result = 0;

	for (int i = 0; i < set->size; i++)
		any_native |= slot_is_native(&set->slots[i]);
	set->pass_count = 1;
	if (set->scope.options.rerun && any_native)
		set->pass_count = (hardware->count ? hardware->count : 1) + translated;
	set->pass = set->passes = calloc(set->pass_count, sizeof(struct pass));
	if (!set->passes) {
		set->pass_count = 0;
		return -ENOMEM;
	}
	set->passes[set->pass_count - 1].translated = translated;
	for (int i = 0; i < set->size; i++)
		if (set->slots[i].source == STEADY_SOURCE_TRANSLATOR)
			set->slots[i].pass = set->pass_count - 1;
	for (int i = 0; !result && i < set->pass_count; i++)
		result = fill_pass(set, i, hardware);
	set->runs.wanted = set->pass_count * set->scope.options.repeats;
	return result;
}

int layout_passes(struct steady_set *set)
{
	struct group_list hardware = { 0 };
	bool rerun = set->scope.options.rerun;
	int result;

	if (set->translation.request.events && !rerun)
		drop_beside_translator(set);
	result = pack_hardware(set, &hardware);
	if (!result && rerun && hardware.count > 1)
		result = share_event(set, &hardware);
	if (!result)
		result = make_passes(set, &hardware);
	free(hardware.groups);
	return result;
}
