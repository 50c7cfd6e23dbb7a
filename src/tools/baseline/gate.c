/* The one flow behind every gate: find a cost's entry, and then compare with it or replace it. */
#include "tools/baseline/gate.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "tools/baseline/baselines.h"
#include "tools/baseline/entry.h"
#include "tools/baseline/judgement.h"

/* Return: whether the later side can be recorded or judged. If not, refuse. */
static bool is_usable(struct judgement *judgement)
{
	const struct steady_error *why = steady_cost_error(judgement->public.after);

	if (judgement_is_refused(judgement))
		return false;
	if (!why)
		return judge_named_events(judgement);
	judgement->error = *why;
	judgement_refuse(judgement);
	return false;
}

struct steady_judgement *gate_one_side(const char *name, struct steady_cost *before,
				       struct steady_cost *after, const struct steady_rules *rules,
				       enum steady_gate_outcome outcome)
{
	struct judgement *judgement = judgement_begin(name, before, after, rules);

	if (judgement && (before || is_usable(judgement))) {
		judgement->public.outcome = outcome;
		judgement->public.error = NULL;
		judge_alone(judgement);
	}
	return judgement_end(judgement);
}

/* Set the earlier side. Return: its entry, or NULL with the reason in @judgement->error. */
static json_t *find_before(struct judgement *judgement, struct steady_baselines *baselines)
{
	json_t *entry = baselines_find_entry(baselines, judgement->public.name,
					     judgement->public.after, &judgement->error);

	judgement->public.before =
		entry ? cost_from_entry(entry, baselines->path, &judgement->error) : NULL;
	return judgement->public.before ? entry : NULL;
}

static void compare(struct judgement *judgement, struct steady_baselines *baselines)
{
	if (find_before(judgement, baselines)) {
		if (judge_comparable(judgement))
			judge_sides(judgement);
		return;
	}
	judge_alone(judgement);
	if (judgement->error.code == ENOENT && judgement->rules.allow_new)
		judgement->public.outcome = STEADY_GATE_NEW;
	else if (judgement->error.code == ENOENT && !*judgement->error.remedy)
		judgement_ask_to_record(judgement, "record it");
	else
		judgement_refuse(judgement);
}

/* The second would replace the first, and then both would be judged by the second's cost. */
static bool claim_name(struct judgement *judgement, struct steady_baselines *baselines)
{
	const char *name = judgement->public.name;
	const char *suite = steady_cost_get(judgement->public.after, STEADY_SUITE) ?: "";
	json_t *names = json_object_get(baselines->recorded, suite)
				?: json_add_object(baselines->recorded, suite);

	if (baselines_check_name(name, &judgement->error) < 0)
		return false;
	if (!json_object_get(names, name))
		return json_add_flag(names, name, true) || !error_no_memory(&judgement->error);
	error_set(&judgement->error, EEXIST, "duplicate-name",
		  "the name \"%s\" was already recorded in this run", name);
	error_set_remedy(&judgement->error, "give each assertion a name of its own");
	return false;
}

/* Recording a noisy program again would otherwise change the file each time. */
static bool is_within_spread(const struct judgement *judgement)
{
	struct steady_cost *before = judgement->public.before, *after = judgement->public.after;
	size_t counted = 0;

	for (int i = 0; i < CONDITION_COUNT; i++) {
		if (strcmp(steady_cost_get(before, i) ?: "", steady_cost_get(after, i) ?: "") != 0)
			return false;
	}
	for (size_t i = 0; i < after->events.count; i++)
		counted += !after->events.items[i].fault;
	for (size_t i = 0; i < judgement->events.count; i++) {
		const struct steady_event_change *event = judgement->events.items[i];
		double base = fmax(event->before, cost_least_base(before, event->event));

		if (event->judged && fabs(event->after - event->before) * 100 >
					     cost_find(before, event->event)->spread * base)
			return false;
	}
	return cost_find(before, INSTRUCTIONS)->spread > 0 && counted == judgement->events.count;
}

static void note_spread(struct judgement *judgement)
{
	const struct steady_cost *cost = judgement->public.after;

	if (cost->obstacle)
		judgement_note(judgement,
			       "The first run stands and its spread is unknown, as %s. To have it "
			       "measured, give input from a file or /dev/null, and reset the work "
			       "with --prepare.",
			       cost->obstacle);
}

static void mark_named_events(struct judgement *judgement)
{
	for (size_t i = 0; i < judgement->rules.limit_count; i++)
		cost_find(judgement->public.after, judgement->rules.limits[i].event)->named = true;
}

/* The comparison only says what the update changes, so an entry that is unfit does not stop it. */
static void record(struct judgement *judgement, struct steady_baselines *baselines)
{
	struct steady_judgement *result = &judgement->public;
	json_t *stored = find_before(judgement, baselines), *entry;

	if (stored && judge_comparable(judgement))
		judge_sides(judgement);
	if (judgement->events.count)
		result->kept = is_within_spread(judgement);
	else
		judge_alone(judgement);
	result->outcome = STEADY_GATE_RECORDED;
	result->error = NULL;
	note_spread(judgement);
	if (result->kept)
		return;
	mark_named_events(judgement);
	entry = json_add(baselines->put, NULL, cost_to_entry(result->after, result->name));
	judgement->out_of_memory |= !entry;
	result->kept = json_equal(entry, stored);
}

struct steady_judgement *steady_gate_cost(struct steady_baselines *baselines, const char *name,
					  struct steady_cost *cost,
					  const struct steady_rules *rules)
{
	struct judgement *judgement = judgement_begin(name, NULL, cost, rules);

	if (!judgement || !is_usable(judgement))
		return judgement_end(judgement);
	if (!judgement->rules.update)
		compare(judgement, baselines);
	else if (claim_name(judgement, baselines))
		record(judgement, baselines);
	else
		judgement_refuse(judgement);
	return judgement_end(judgement);
}
