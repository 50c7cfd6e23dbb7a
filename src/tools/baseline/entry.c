/* A cost as an entry of a baseline file. */
#include <string.h>

#include "tools/baseline/cost.h"
#include "tools/baseline/document.h"
#include "tools/profile/array.h"
#include "tools/profile/profile.h"

#define STORED_FUNCTIONS 50

/* The readers below return NULL, or what is wrong with their input. */
static const char no_memory[] = "there is too little memory to read it";

struct rows {
	ARRAY(struct steady_profile_row) list;
};

bool cost_read_conditions(struct steady_cost *cost, json_t *object)
{
	for (int i = 0; i < CONDITION_COUNT; i++) {
		const char *value = document_text(object, condition_names[i].key);

		if (value && steady_cost_set(cost, i, value) < 0)
			return false;
	}
	return true;
}

bool cost_write_conditions(struct steady_cost *cost, json_t *object)
{
	for (int i = 0; i < CONDITION_COUNT; i++) {
		const char *value = steady_cost_get(cost, i);

		if (value &&
		    json_object_set_new(object, condition_names[i].key, json_string(value)))
			return false;
	}
	return true;
}

static const char *read_row(struct rows *rows, const char *name, const char *object, json_t *count)
{
	uint64_t instructions;

	if (!document_count(count, &instructions))
		return "a function's cost is not a count";
	if (!array_append(&rows->list, .name = name, .object = object,
			  .instructions = instructions))
		return no_memory;
	return NULL;
}

/* Entries group their functions by object, which keeps each to one short line. */
static const char *read_grouped_functions(struct steady_cost *cost, json_t *groups)
{
	struct rows rows = { 0 };
	const char *object, *name, *fault = NULL;
	json_t *group, *count;
	uint64_t listed = 0;

	if (groups && !json_is_object(groups))
		return "\"functions\" is not an object";
	json_object_foreach(groups, object, group)
	{
		json_object_foreach(group, name, count) fault =
			fault ?: read_row(&rows, name, object, count);
	}
	if (!fault && steady_cost_set_functions(cost, rows.list.items, rows.list.count) < 0)
		fault = no_memory;
	free(rows.list.items);
	for (size_t i = 0; i < cost->functions.count; i++)
		listed += cost->functions.items[i].instructions;
	if (cost->functions.count && listed < cost->instructions) {
		uint64_t least = cost->functions.items[cost->functions.count - 1].instructions;
		uint64_t rest = cost->instructions - listed;

		cost->unlisted_bound = least < rest ? least : rest;
	}
	return fault;
}

static bool add_grouped(json_t *groups, const struct steady_profile_row *row)
{
	char *object = document_storable(basename(row->object));
	char *name = document_storable(row->name);
	bool added = object && name &&
		     (json_object_get(groups, object) ||
		      json_object_set_new(groups, object, json_object()) == 0);

	if (added) {
		json_t *group = json_object_get(groups, object);
		json_int_t sum = json_integer_value(json_object_get(group, name));

		sum += (json_int_t)row->instructions;
		added = json_object_set_new(group, name, json_integer(sum)) == 0;
	}
	free(object);
	free(name);
	return added;
}

static int by_object_then_name(const void *left, const void *right)
{
	const struct steady_profile_row *a = left, *b = right;

	return strcmp(basename(a->object), basename(b->object)) ?: row_by_place(a, b);
}

/* Sorted by name, so that a change of cost alters a line and moves none. */
static bool write_grouped_functions(struct steady_cost *cost, json_t *entry)
{
	struct steady_profile_row stored[STORED_FUNCTIONS];
	const struct steady_profile_row *rows;
	json_t *groups = json_object();
	size_t count;

	if (json_object_set_new(entry, "functions", groups) < 0 ||
	    steady_cost_functions(cost, &rows, &count) < 0)
		return false;
	count = count < STORED_FUNCTIONS ? count : STORED_FUNCTIONS;
	for (size_t i = 0; i < count; i++)
		stored[i] = rows[i];
	qsort(stored, count, sizeof(*stored), by_object_then_name);
	for (size_t i = 0; i < count; i++) {
		if (!add_grouped(groups, &stored[i]))
			return false;
	}
	return true;
}

static bool write_count(json_t *entry, const char *key, uint64_t count)
{
	return json_object_set_new(entry, key, json_integer((json_int_t)count)) == 0;
}

json_t *cost_to_entry(struct steady_cost *cost, const char *name)
{
	json_t *entry = json_pack("{ss}", "name", name);

	if (entry && cost_write_conditions(cost, entry) &&
	    write_count(entry, "instructions", cost->instructions) &&
	    (!cost->has_rep_iterations ||
	     write_count(entry, "rep-iterations", cost->rep_iterations)) &&
	    write_grouped_functions(cost, entry))
		return entry;
	json_decref(entry);
	return NULL;
}

static const char *read_entry(struct steady_cost *cost, json_t *entry)
{
	json_t *iterations = json_object_get(entry, "rep-iterations");

	cost->measured = true;
	cost->has_rep_iterations = iterations;
	if (!document_count(json_object_get(entry, "instructions"), &cost->instructions))
		return "\"instructions\" is not a count";
	if (iterations && !document_count(iterations, &cost->rep_iterations))
		return "\"rep-iterations\" is not a count";
	if (!cost_read_conditions(cost, entry))
		return no_memory;
	return read_grouped_functions(cost, json_object_get(entry, "functions"));
}

struct steady_cost *cost_from_entry(json_t *entry, const char *path, struct steady_error *error)
{
	struct steady_cost *cost = cost_empty();
	const char *fault = cost ? read_entry(cost, entry) : no_memory;

	if (!fault)
		return cost;
	document_malformed(error, path, "in the entry \"%.100s\", %s", document_text(entry, "name"),
			   fault);
	steady_cost_free(cost);
	return NULL;
}
