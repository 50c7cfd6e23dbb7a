/* A cost from the saved result of `stat` or `check`. */
#include <errno.h>
#include <string.h>

#include "base/error.h"
#include "tools/baseline/cost.h"
#include "tools/baseline/scan.h"
#include "tools/profile/array.h"

static const char no_memory[] = "there is too little memory to read it";

/* A result split into its long lists, which are scanned, and the rest, which Jansson parses. */
struct split {
	ARRAY(struct steady_profile_row) functions; /* owns their strings */
	FILE *rest;
	const char *copied; /* where the text that is not yet in @rest begins */
};

struct row {
	char *name, *object;
	bool counted;
	uint64_t instructions;
};

static const char *visit_field(const char *key, const char *value, void *context)
{
	const char *end = scan_value(key, value, NULL);
	struct row *row = context;

	char *digits_end;

	scan_keep_text(key, "\"name\"", value, end, &row->name);
	scan_keep_text(key, "\"object\"", value, end, &row->object);
	if (end && scan_is_key(key, "\"instructions\"")) {
		row->instructions = strtoull(value, &digits_end, 10);
		row->counted = digits_end == end && *value != '-' && row->instructions <= INT64_MAX;
	}
	return end;
}

static const char *visit_function(const char *key, const char *value, void *context)
{
	struct split *split = context;
	struct row row = { 0 };
	const char *end = *value == '{' ? scan_container(value, visit_field, &row) : NULL;

	if (end && row.name && row.counted &&
	    array_append(&split->functions, .name = row.name, .object = row.object,
			 .instructions = row.instructions))
		return end;
	free(row.name);
	free(row.object);
	return NULL;
}

static const char *visit_member(const char *key, const char *value, void *context)
{
	struct split *split = context;
	const char *end;

	if (scan_is_key(key, "\"functions\""))
		end = *value == '[' ? scan_container(value, visit_function, split) : NULL;
	else if (scan_is_key(key, "\"lines\"") || scan_is_key(key, "\"changes\""))
		end = scan_value(key, value, NULL);
	else
		return scan_value(key, value, NULL);
	fwrite(split->copied, 1, value - split->copied, split->rest);
	fputs("null", split->rest);
	split->copied = end;
	return end;
}

/* Put the functions of @whole into @cost. Return: the rest of it, or NULL. */
static json_t *split_off_functions(const struct document *whole, struct steady_cost *cost)
{
	struct document rest = { .path = whole->path };
	struct split split = { .rest = open_memstream(&rest.text, &rest.size),
			       .copied = whole->text };
	bool fine =
		split.rest && scan_document(whole, visit_member, &split) &&
		fputs(split.copied, split.rest) >= 0 &&
		steady_cost_set_functions(cost, split.functions.items, split.functions.count) == 0;
	json_t *result =
		split.rest && fclose(split.rest) == 0 && fine ? document_parse(&rest, NULL) : NULL;

	for (size_t i = 0; i < split.functions.count; i++) {
		free((char *)split.functions.items[i].name);
		free((char *)split.functions.items[i].object);
	}
	free(split.functions.items);
	free(rest.text);
	return result;
}

/* Events are saved as the user spelled them. */
static json_t *reading_of(json_t *readings, const char *event)
{
	size_t length = strlen(event), i;
	json_t *reading;

	json_array_foreach(readings, i, reading)
	{
		const char *spelled = document_text(reading, "event") ?: "";

		if (strncasecmp(spelled, event, length) == 0 &&
		    (!spelled[length] || strcasecmp(spelled + length, ":u") == 0))
			return reading;
	}
	return NULL;
}

static bool is_counted(json_t *reading)
{
	return strcmp(document_text(reading, "status") ?: "", steady_status_name(STEADY_COUNTED)) ==
	       0;
}

static const char *read_readings(struct steady_cost *cost, json_t *readings, const char *path)
{
	json_t *instructions = reading_of(readings, "instructions");
	json_t *iterations = reading_of(readings, "rep-iterations");
	const char *status = document_text(iterations, "status");

	if (!json_is_array(readings))
		return "it has no \"readings\", so it is not a result of stat or check";
	if (!is_counted(instructions)) {
		error_set(&cost->error, ENODATA,
			  document_text(instructions, "cause") ?: "not-counted",
			  "%s has no full count of instructions: its reading is %s", path,
			  document_text(instructions, "status") ?: "absent");
		error_set_remedy(&cost->error, "%s",
				 document_text(instructions, "remedy")
					 ?: "save it with stat --stable --by function --json");
		return NULL;
	}
	/* They are missing wherever nothing can count them, but a short count would hide a copy. */
	if (iterations && !is_counted(iterations) &&
	    strcmp(status ?: "", steady_status_name(STEADY_MISSING)) != 0) {
		error_set(&cost->error, ENODATA, "not-counted",
			  "%s has no full count of rep-iterations: its reading is %s", path,
			  status ?: "without a status");
		return NULL;
	}
	cost->measured = true;
	cost->has_rep_iterations = is_counted(iterations);
	if (!document_count(json_object_get(instructions, "value"), &cost->instructions) ||
	    (cost->has_rep_iterations &&
	     !document_count(json_object_get(iterations, "value"), &cost->rep_iterations)))
		return "a reading's \"value\" is not a count";
	if (steady_cost_set(cost, STEADY_COUNTED_BY, document_text(instructions, "source")) < 0)
		return no_memory;
	return NULL;
}

/* A plain stat has no conditions, but names its machine as uname does. */
static bool read_conditions(struct steady_cost *cost, json_t *result)
{
	const char *machine = document_text(result, "architecture");

	if (machine && strcmp(machine, "x86_64") == 0)
		machine = "x86-64";
	else if (machine && strcmp(machine, "aarch64") == 0)
		machine = "arm64";
	if (steady_cost_set(cost, STEADY_ARCHITECTURE, machine) < 0 ||
	    !cost_read_conditions(cost, json_object_get(result, "conditions")))
		return false;
	cost->unstable = cost_is_host_profile(cost->conditions[STEADY_CPU_PROFILE] ?: "host");
	return true;
}

static const char *read_result(struct steady_cost *cost, json_t *result, const char *path)
{
	json_int_t status = json_integer_value(json_object_get(result, "exit_status"));
	const char *fault = read_readings(cost, json_object_get(result, "readings"), path);

	/* A command that failed did not do its work, and would pass for a fast one. */
	if (status) {
		cost->measured = false;
		error_set(&cost->error, ENODATA, "command-failed",
			  "%s is of a command that failed, with status %d", path, (int)status);
	}
	return fault ?: read_conditions(cost, result) ? NULL : no_memory;
}

static int read_document(struct steady_cost *cost, const struct document *document,
			 struct steady_error *error)
{
	json_auto_t *result = split_off_functions(document, cost);
	const char *fault = "\"functions\" is not a list of names with their instructions";

	if (result) {
		fault = read_result(cost, result, document->path);
	} else {
		result = document_parse(document, error);
		if (!result)
			return -EINVAL;
	}
	return fault ? document_malformed(error, document->path, "%s", fault) : 0;
}

struct steady_cost *steady_cost_load(const char *path, struct steady_error *error)
{
	struct document document = { .path = path };
	struct steady_cost *cost = cost_empty();
	int ret;

	if (!cost) {
		error_no_memory(error);
		return NULL;
	}
	ret = document_read(&document, error) ?: read_document(cost, &document, error);
	free(document.text);
	if (ret == 0)
		return cost;
	steady_cost_free(cost);
	return NULL;
}
