#include "tools/baseline/entry.h"

#include <string.h>

#include "tools/baseline/summary.h"
#include "tools/profile/profile.h"
#include "json/document.h"

#define STORED_FUNCTIONS 50

/* These stand in the entry itself, and all others under "events". */
static const char *const main_events[] = { INSTRUCTIONS, REP_ITERATIONS, MODEL_CYCLES };

static const struct {
	enum steady_variation bit;
	const char *word;
} uses[] = {
	{ STEADY_SAW_THREADS, "threads" },
	{ STEADY_SAW_CHILDREN, "children" },
	{ STEADY_SAW_SIGNALS, "signals" },
	{ STEADY_SAW_CLOCKS, "clocks" },
	{ STEADY_SAW_RANDOMNESS, "randomness" },
	{ STEADY_SAW_FIXED_RANDOMNESS, "fixed-randomness" },
	{ STEADY_SAW_MACHINE, "machine" },
	{ STEADY_SAW_BENCHMARKS, "benchmarks" },
};

static bool is_main_event(const char *event)
{
	for (size_t i = 0; i < sizeof(main_events) / sizeof(*main_events); i++) {
		if (strcmp(event, main_events[i]) == 0)
			return true;
	}
	return false;
}

static json_t *member(json_t *parent, const char *key)
{
	return json_object_get(parent, key) ?: json_add_object(parent, key);
}

static bool write_counts(const struct steady_cost *cost, json_t *entry)
{
	bool fine = cost->iterations == 1 || json_add_count(entry, "iterations", cost->iterations);

	for (size_t i = 0; i < cost->events.count; i++) {
		const struct event_count *count = &cost->events.items[i];

		if (!count->fault)
			fine &= json_add_count(is_main_event(count->event)
						       ? entry
						       : member(entry, "events"),
					       count->event, count->value) != NULL;
	}
	return fine;
}

static bool write_noise(const struct steady_cost *cost, json_t *entry)
{
	bool fine = true;

	for (size_t i = 0; i < sizeof(uses) / sizeof(*uses); i++) {
		if (cost->variations & uses[i].bit)
			fine &= json_add_text(json_object_get(entry, "uses")
						      ?: json_add_list(entry, "uses"),
					      NULL, uses[i].word) != NULL;
	}
	if (cost->runs)
		fine &= json_add_count(entry, "runs", cost->runs) &&
			json_add_object(entry, "spread");
	else if (cost->variations & NOISY_VARIATIONS)
		fine &= json_add(entry, "spread", json_null()) != NULL;
	for (size_t i = 0; i < cost->events.count; i++) {
		const struct event_count *count = &cost->events.items[i];

		if (!count->fault && count->spread > 0)
			fine &= json_add_real(member(entry, "spread"), count->event,
					      count->spread) != NULL;
	}
	return fine;
}

/* Without stacks, an entry keeps the costliest functions, grouped by object. */
static bool write_functions(struct steady_cost *cost, json_t *entry)
{
	json_t *groups = json_add_object(entry, "functions");
	const struct steady_profile_row *rows;
	size_t count;
	bool fine = groups && steady_cost_functions(cost, &rows, &count) == 0;

	for (size_t i = 0; fine && i < count && i < STORED_FUNCTIONS; i++) {
		json_t *group = member(groups, basename(rows[i].object));
		uint64_t same_name = json_integer_value(json_object_get(group, rows[i].name));

		fine = json_add_count(group, rows[i].name, same_name + rows[i].instructions);
	}
	return fine;
}

static bool write_profile(struct steady_cost *cost, json_t *entry, bool for_baseline)
{
	json_t *summary;

	if (!cost_has_calls(cost))
		return !for_baseline || write_functions(cost, entry);
	summary = cost_summary(cost);
	return summary && json_add(entry, "profile", summary_pruned(summary, cost, for_baseline));
}

json_t *cost_to_entry(struct steady_cost *cost, const char *name)
{
	json_t *entry = json_object();
	bool fine = !name || json_add_text(entry, "name", name);

	for (int i = 0; i < CONDITION_COUNT; i++) {
		const char *value = steady_cost_get(cost, i);

		fine &= !value || json_add_text(entry, condition_names[i].key, value);
	}
	if (fine && write_counts(cost, entry) && write_noise(cost, entry) &&
	    write_profile(cost, entry, name))
		return entry;
	json_decref(entry);
	return NULL;
}

char *steady_cost_json(struct steady_cost *cost)
{
	json_t *entry = steady_cost_error(cost) ? NULL : cost_to_entry(cost, NULL);
	char *text = entry ? json_dumps(entry, JSON_COMPACT | JSON_FRACTIONS) : NULL;

	json_decref(entry);
	return text;
}

const char *cost_read_conditions(struct steady_cost *cost, const json_t *object)
{
	for (int i = 0; i < CONDITION_COUNT; i++) {
		const char *value = json_text_in(object, condition_names[i].key);

		if (value && steady_cost_set(cost, i, value) < 0)
			return COST_NO_MEMORY;
	}
	return NULL;
}

/* No function that an entry leaves out can have cost more than its cheapest, or than the rest. */
static void bound_unlisted(struct steady_cost *cost)
{
	uint64_t listed = 0, total = steady_cost_instructions(cost);

	for (size_t i = 0; i < cost->functions.count; i++)
		listed += cost->functions.items[i].instructions;
	if (cost->functions.count && listed < total) {
		uint64_t least = cost->functions.items[cost->functions.count - 1].instructions;

		cost->unlisted_bound = least < total - listed ? least : total - listed;
	}
}

static const char *read_functions(struct steady_cost *cost, json_t *groups)
{
	ARRAY(struct steady_profile_row) rows = { 0 };
	const char *fault = NULL, *object, *name;
	json_t *group, *value;
	uint64_t count;

	if (!json_is_object(groups))
		return groups ? "\"functions\" is not an object" : NULL;
	json_object_foreach(groups, object, group)
	{
		json_object_foreach(group, name, value)
		{
			if (!json_to_count(value, &count))
				fault = "a function's cost is not a count";
			else if (!array_append(&rows, name, object, .instructions = count))
				fault = COST_NO_MEMORY;
		}
	}
	if (!fault && steady_cost_set_functions(cost, rows.items, rows.count) < 0)
		fault = COST_NO_MEMORY;
	free(rows.items);
	bound_unlisted(cost);
	return fault;
}

static const char *read_count(struct steady_cost *cost, const char *event, const json_t *value)
{
	uint64_t count;

	if (!json_to_count(value, &count))
		return strcmp(event, INSTRUCTIONS) == 0 ? "\"instructions\" is not a count"
							: "an event's value is not a count";
	return cost_put(cost, event, count) ? NULL : COST_NO_MEMORY;
}

static const char *read_counts(struct steady_cost *cost, const json_t *entry)
{
	const char *fault = NULL, *event;
	json_t *value;

	for (size_t i = 0; !fault && i < sizeof(main_events) / sizeof(*main_events); i++) {
		value = json_object_get(entry, main_events[i]);
		if (value || i == 0)
			fault = read_count(cost, main_events[i], value);
	}
	json_object_foreach(json_object_get(entry, "events"), event, value) fault =
		fault ?: read_count(cost, event, value);
	cost->measured = true;
	return fault;
}

static const char *read_noise(struct steady_cost *cost, const json_t *entry)
{
	const json_t *words = json_object_get(entry, "uses");
	const char *event;
	json_t *spread;

	for (size_t i = 0; i < json_array_size(words); i++) {
		for (size_t j = 0; j < sizeof(uses) / sizeof(*uses); j++) {
			if (strcmp(json_string_value(json_array_get(words, i)) ?: "",
				   uses[j].word) == 0)
				cost->variations |= uses[j].bit;
		}
	}
	cost->runs = json_integer_value(json_object_get(entry, "runs"));
	json_object_foreach(json_object_get(entry, "spread"), event, spread)
	{
		if (!json_is_number(spread) || json_number_value(spread) < 0)
			return "a \"spread\" is not a percentage";
		if (cost_find(cost, event))
			cost_find(cost, event)->spread = json_number_value(spread);
	}
	return NULL;
}

const char *cost_read_details(struct steady_cost *cost, const json_t *entry)
{
	const json_t *iterations = json_object_get(entry, "iterations");
	json_t *summary = json_object_get(entry, "profile");

	if (iterations && (!json_to_count(iterations, &cost->iterations) || !cost->iterations))
		return "\"iterations\" is not a count of 1 or more";
	if (summary && !summary_is_valid(summary))
		return "\"profile\" does not have lists of counts that fit its \"columns\"";
	cost->summary = json_incref(summary);
	return read_noise(cost, entry);
}

struct steady_cost *cost_from_entry(const json_t *entry, const char *path,
				    struct steady_error *error)
{
	struct steady_cost *cost = cost_empty();
	const char *fault = cost ? read_counts(cost, entry) : COST_NO_MEMORY;

	fault = fault ?: cost_read_conditions(cost, entry);
	fault = fault ?: read_functions(cost, json_object_get(entry, "functions"));
	fault = fault ?: cost_read_details(cost, entry);
	if (!fault)
		return cost;
	document_malformed(error, path, "in the entry \"%.100s\", %s",
			   json_text_in(entry, "name") ?: "", fault);
	steady_cost_free(cost);
	return NULL;
}
