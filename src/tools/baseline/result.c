/* A cost from the saved result of `stat` or `check`. */
#include <errno.h>
#include <string.h>

#include "base/error.h"
#include "tools/baseline/cost.h"
#include "json/yajl/document.h"

#define RESULT_DEPTH 3 /* to reach the members of a reading or a function */

/* Each of the readers returns NULL, or what is wrong with its input. */

static const char *read_functions(struct steady_cost *cost, const struct json *functions)
{
	static const char misshapen[] =
		"\"functions\" is not a list of names with their instructions";
	struct steady_profile_row *rows;
	const char *fault = NULL;
	size_t count = 0;

	if (!functions || functions->type != JSON_LIST)
		return functions ? misshapen : NULL;
	rows = calloc(functions->count + 1, sizeof(*rows));
	if (!rows)
		return COST_NO_MEMORY;
	json_for_each (function, functions, JSON_LIST) {
		struct steady_profile_row *row = &rows[count++];

		row->name = json_get_text(function, "name");
		row->object = json_get_text(function, "object");
		if (!row->name ||
		    !json_as_count(json_get(function, "instructions"), &row->instructions))
			fault = misshapen;
	}
	if (!fault && steady_cost_set_functions(cost, rows, count) < 0)
		fault = COST_NO_MEMORY;
	free(rows);
	return fault;
}

/* Events are saved as the user spelled them. */
static const struct json *reading_of(const struct json *readings, const char *event)
{
	size_t length = strlen(event);

	json_for_each (reading, readings, JSON_LIST) {
		const char *spelled = json_get_text(reading, "event") ?: "";

		if (strncasecmp(spelled, event, length) == 0 &&
		    (!spelled[length] || strcasecmp(spelled + length, ":u") == 0))
			return reading;
	}
	return NULL;
}

static bool is_counted(const struct json *reading)
{
	return strcmp(json_get_text(reading, "status") ?: "", steady_status_name(STEADY_COUNTED)) ==
	       0;
}

static const char *read_readings(struct steady_cost *cost, const struct json *readings,
				 const char *path)
{
	const struct json *instructions = reading_of(readings, "instructions");
	const struct json *iterations = reading_of(readings, "rep-iterations");
	const char *status = json_get_text(iterations, "status");

	if (json_type(readings) != JSON_LIST)
		return "it has no \"readings\", so it is not a result of stat or check";
	if (!is_counted(instructions)) {
		error_set(&cost->error, ENODATA,
			  json_get_text(instructions, "cause") ?: "not-counted",
			  "%s has no full count of instructions: its reading is %s", path,
			  json_get_text(instructions, "status") ?: "absent");
		error_set_remedy(&cost->error, "%s",
				 json_get_text(instructions, "remedy")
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
	if (!json_as_count(json_get(instructions, "value"), &cost->instructions) ||
	    (cost->has_rep_iterations &&
	     !json_as_count(json_get(iterations, "value"), &cost->rep_iterations)))
		return "a reading's \"value\" is not a count";
	if (steady_cost_set(cost, STEADY_COUNTED_BY, json_get_text(instructions, "source")) < 0)
		return COST_NO_MEMORY;
	return NULL;
}

/* A plain stat has no conditions, but names its machine as uname does. */
static bool read_conditions(struct steady_cost *cost, const struct json *result)
{
	const char *machine = json_get_text(result, "architecture");

	if (machine && strcmp(machine, "x86_64") == 0)
		machine = "x86-64";
	else if (machine && strcmp(machine, "aarch64") == 0)
		machine = "arm64";
	if (steady_cost_set(cost, STEADY_ARCHITECTURE, machine) < 0 ||
	    !cost_read_conditions(cost, json_get(result, "conditions")))
		return false;
	cost->unstable = cost_is_host_profile(cost->conditions[STEADY_CPU_PROFILE] ?: "host");
	return true;
}

static const char *read_result(struct steady_cost *cost, const struct document *document)
{
	const struct json *result = document->root;
	const char *path = document->path;
	long status = document_exit_status(document);
	const char *fault = read_functions(cost, json_get(result, "functions"))
				    ?: read_readings(cost, json_get(result, "readings"), path);

	/* A command that failed did not do its work, and would pass for a fast one. */
	if (status) {
		cost->measured = false;
		error_set(&cost->error, ENODATA, "command-failed",
			  "%s is of a command that failed, with status %ld", path, status);
	}
	return fault ?: read_conditions(cost, result) ? NULL : COST_NO_MEMORY;
}

struct steady_cost *steady_cost_load(const char *path, struct steady_error *error)
{
	struct document document = { .path = path };
	struct steady_cost *cost = cost_empty();
	const char *fault;
	int ret;

	if (!cost) {
		error_no_memory(error);
		return NULL;
	}
	ret = document_read(&document, error)
		      ?: document_parse(&document, RESULT_DEPTH, NULL, error);
	fault = ret ? NULL : read_result(cost, &document);
	if (fault)
		ret = document_malformed(error, path, "%s", fault);
	document_release(&document);
	if (ret == 0)
		return cost;
	steady_cost_free(cost);
	return NULL;
}
