/* A cost as an entry of a baseline file. */
#include <errno.h>
#include <string.h>

#include "tools/baseline/cost.h"
#include "tools/profile/profile.h"
#include "json/yajl/document.h"
#include "json/yajl/writer.h"

#define STORED_FUNCTIONS 50
#define ENTRY_DEPTH 3 /* to reach a function */

bool cost_read_conditions(struct steady_cost *cost, const struct json *object)
{
	for (int i = 0; i < CONDITION_COUNT; i++) {
		const char *value = json_get_text(object, condition_names[i].key);

		if (value && steady_cost_set(cost, i, value) < 0)
			return false;
	}
	return true;
}

void cost_write_conditions(struct steady_cost *cost, struct json_writer *json)
{
	for (int i = 0; i < CONDITION_COUNT; i++) {
		const char *value = steady_cost_get(cost, i);

		if (value)
			json_text(json, condition_names[i].key, value);
	}
}

/* Entries group their functions by object, which keeps each to one short line. */
static void write_groups(struct json_writer *json, const struct steady_profile_row *rows,
			 size_t count)
{
	json_open_object(json, "functions");
	for (size_t i = 0; i < count; i++) {
		if (!i || strcmp(rows[i - 1].object, rows[i].object) != 0)
			json_open_object(json, rows[i].object);
		json_count(json, rows[i].name, rows[i].instructions);
		if (i + 1 == count || strcmp(rows[i].object, rows[i + 1].object) != 0)
			json_close(json);
	}
	json_close(json);
}

static int by_object_then_name(const void *left, const void *right)
{
	const struct steady_profile_row *a = left, *b = right;

	return strcmp(a->object, b->object) ?: strcmp(a->name, b->name);
}

/* Sorted by name, so that a change of cost alters a line and moves none. */
static bool write_functions(struct steady_cost *cost, struct json_writer *json)
{
	struct steady_profile_row stored[STORED_FUNCTIONS];
	const struct steady_profile_row *rows;
	size_t count;

	if (steady_cost_functions(cost, &rows, &count) < 0)
		return false;
	count = count < STORED_FUNCTIONS ? count : STORED_FUNCTIONS;
	for (size_t i = 0; i < count; i++) {
		stored[i] = rows[i];
		stored[i].object = basename(rows[i].object);
	}
	count = rows_merge(stored, count);
	qsort(stored, count, sizeof(*stored), by_object_then_name);
	write_groups(json, stored, count);
	return true;
}

char *cost_to_entry(struct steady_cost *cost, const char *name)
{
	char *text = NULL;
	size_t size;
	FILE *stream = open_memstream(&text, &size);
	struct json_writer *json = stream ? json_begin(stream, JSON_INDENTED) : NULL;
	bool fine = false;

	if (json) {
		json_text(json, "name", name);
		cost_write_conditions(cost, json);
		json_count(json, "instructions", cost->instructions);
		if (cost->has_rep_iterations)
			json_count(json, "rep-iterations", cost->rep_iterations);
		fine = write_functions(cost, json);
		json_end(json);
		fine &= !ferror(stream);
	}
	if (stream && fclose(stream) == 0 && fine)
		return text;
	free(text);
	return NULL;
}

/* No function that an entry leaves out can have cost more than its cheapest, or than the rest. */
static void bound_unlisted(struct steady_cost *cost)
{
	uint64_t listed = 0;

	for (size_t i = 0; i < cost->functions.count; i++)
		listed += cost->functions.items[i].instructions;
	if (cost->functions.count && listed < cost->instructions) {
		uint64_t least = cost->functions.items[cost->functions.count - 1].instructions;
		uint64_t rest = cost->instructions - listed;

		cost->unlisted_bound = least < rest ? least : rest;
	}
}

/* The readers below return NULL, or what is wrong with their input. */

static const char *read_functions(struct steady_cost *cost, const struct json *groups)
{
	ARRAY(struct steady_profile_row) rows = { 0 };
	const char *fault = NULL;
	uint64_t count;

	if (groups && groups->type != JSON_OBJECT)
		return "\"functions\" is not an object";
	json_for_each (group, groups, JSON_OBJECT) {
		json_for_each (function, group, JSON_OBJECT) {
			if (!json_as_count(function, &count))
				fault = "a function's cost is not a count";
			else if (!array_append(&rows, function->key, group->key,
					       .instructions = count))
				fault = COST_NO_MEMORY;
		}
	}
	if (!fault && steady_cost_set_functions(cost, rows.items, rows.count) < 0)
		fault = COST_NO_MEMORY;
	free(rows.items);
	bound_unlisted(cost);
	return fault;
}

static const char *read_entry(struct steady_cost *cost, const struct json *entry)
{
	const struct json *iterations = json_get(entry, "rep-iterations");

	cost->measured = true;
	cost->has_rep_iterations = iterations;
	if (!json_as_count(json_get(entry, "instructions"), &cost->instructions))
		return "\"instructions\" is not a count";
	if (iterations && !json_as_count(iterations, &cost->rep_iterations))
		return "\"rep-iterations\" is not a count";
	if (!cost_read_conditions(cost, entry))
		return COST_NO_MEMORY;
	return read_functions(cost, json_get(entry, "functions"));
}

struct steady_cost *cost_from_entry(const struct json *entry, const char *path,
				    struct steady_error *error)
{
	struct steady_cost *cost = cost_empty();
	const char *fault = COST_NO_MEMORY, *repeated;
	struct json_tree tree;
	char twice[128];
	int ret = json_parse(&tree, entry->text, entry->size, ENTRY_DEPTH);

	if (ret == -EINVAL) {
		fault = tree.fault;
	} else if (ret == 0 && (repeated = json_repeated_key(tree.values.items))) {
		/* As when a merge kept both sides. */
		snprintf(twice, sizeof(twice), "the key \"%.100s\" comes twice", repeated);
		fault = twice;
	} else if (ret == 0 && cost) {
		fault = read_entry(cost, tree.values.items);
	}
	if (fault) {
		document_malformed(error, path, "in the entry \"%.100s\", %s",
				   json_get_text(entry, "name"), fault);
		steady_cost_free(cost);
	}
	json_release(&tree);
	return fault ? NULL : cost;
}
