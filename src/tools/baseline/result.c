/* Costs from a saved file: a result of `stat` or `check`, or a baseline file. */
#include <errno.h>
#include <string.h>

#include "base/error.h"
#include "tools/baseline/baselines.h"
#include "tools/baseline/entry.h"
#include "tools/baseline/suite.h"
#include "json/readings.h"

/* Each of the readers that returns a text gives NULL, or what is wrong with its input. */

static const char *read_functions(struct steady_cost *cost, const json_t *functions)
{
	static const char misshapen[] =
		"\"functions\" is not a list of names with their instructions";
	size_t count = json_array_size(functions);
	struct steady_profile_row *rows;
	const char *fault = NULL;

	if (!json_is_array(functions))
		return functions ? misshapen : NULL;
	rows = calloc(count + 1, sizeof(*rows));
	if (!rows)
		return COST_NO_MEMORY;
	for (size_t i = 0; i < count; i++) {
		const json_t *function = json_array_get(functions, i);

		rows[i].name = json_text_in(function, "name");
		rows[i].object = json_text_in(function, "object");
		if (!rows[i].name ||
		    !json_to_count(json_object_get(function, INSTRUCTIONS), &rows[i].instructions))
			fault = misshapen;
	}
	if (!fault && steady_cost_set_functions(cost, rows, count) < 0)
		fault = COST_NO_MEMORY;
	free(rows);
	return fault;
}

/* A plain stat has no conditions, but names its machine as uname does. */
static const char *read_conditions(struct steady_cost *cost, const json_t *result)
{
	const char *machine = json_text_in(result, "architecture"), *fault;

	if (machine && strcmp(machine, "x86_64") == 0)
		machine = "x86-64";
	else if (machine && strcmp(machine, "aarch64") == 0)
		machine = "arm64";
	if (steady_cost_set(cost, STEADY_ARCHITECTURE, machine) < 0)
		return COST_NO_MEMORY;
	fault = cost_read_conditions(cost, json_object_get(result, "conditions"));
	cost->unstable = cost_is_host_profile(cost->conditions[STEADY_CPU_PROFILE] ?: "host");
	return fault;
}

/* A command that failed did not do its work, and would pass for a fast one. */
static void explain_unmeasured(struct steady_cost *cost, const struct document *document)
{
	long status = document_exit_status(document);
	struct steady_error why = cost->error;

	if (status) {
		cost->measured = false;
		error_set(&cost->error, ENODATA, "command-failed",
			  "%s is of a command that failed, with status %ld", document->path,
			  status);
	} else if (cost->variations & STEADY_SAW_BENCHMARKS) {
		cost->measured = false;
		error_set(&cost->error, ENODATA, "whole-suite",
			  "%s has the total of benchmarks that get fewer iterations as they get "
			  "slower",
			  document->path);
		error_set_remedy(&cost->error, "save it with check --json, and no --name");
	} else if (!cost->measured) {
		error_set(&cost->error, ENODATA, why.cause, "in %s, %s", document->path,
			  why.message);
		error_set_remedy(&cost->error, "%s",
				 *why.remedy ? why.remedy
					     : "save it with stat --stable --by stack --json");
	}
}

static struct steady_cost *cost_of_result(const struct document *document,
					  struct steady_error *error)
{
	const json_t *result = document->root;
	struct steady_reading *readings;
	ssize_t count = saved_readings(document, &readings, error);
	struct steady_cost *cost = count < 0 ? NULL : cost_of_readings(readings, count);
	/* Beside stacks, functions have what is inlined apart, and "cost" says all that is needed.
	 */
	const json_t *functions =
		json_object_get(result, "stacks") ? NULL : json_object_get(result, "functions");
	const char *fault = cost ? read_functions(cost, functions) : COST_NO_MEMORY;

	free(readings);
	if (count < 0)
		return NULL;
	fault = fault ?: read_conditions(cost, result);
	fault = fault ?: cost_read_details(cost, json_object_get(result, "cost"));
	if (!fault) {
		explain_unmeasured(cost, document);
		return cost;
	}
	document_malformed(error, document->path, "%s", fault);
	steady_cost_free(cost);
	return NULL;
}

static int add(struct steady_suite *suite, const char *name, struct steady_cost *cost,
	       struct steady_error *error)
{
	if (!cost)
		return -EINVAL;
	return steady_suite_add(suite, name, cost) < 0 ? error_no_memory(error) : 0;
}

static int add_entries(struct steady_suite *suite, const struct document *document,
		       struct steady_error *error)
{
	const json_t *entries = baselines_entries(document, error);
	int ret = entries ? 0 : -EINVAL;

	for (size_t i = 0; ret == 0 && i < json_array_size(entries); i++) {
		const json_t *entry = json_array_get(entries, i);

		ret = add(suite, json_text_in(entry, "name"),
			  cost_from_entry(entry, document->path, error), error);
	}
	return ret;
}

/* A benchmark that ran has "cost", which is null if it was not measured in full. */
static int add_benchmarks(struct steady_suite *suite, const struct document *document,
			  struct steady_error *error)
{
	const json_t *benchmarks = json_object_get(document->root, "benchmarks");
	int ret = 0;

	for (size_t i = 0; ret == 0 && i < json_array_size(benchmarks); i++) {
		const json_t *benchmark = json_array_get(benchmarks, i);
		const json_t *cost = json_object_get(benchmark, "cost");
		struct steady_error why;

		error_set(&why, ENODATA, "not-counted", "%s has no full count of it",
			  document->path);
		if (cost)
			ret = add(suite, json_text_in(benchmark, "name"),
				  json_is_null(cost) ? cost_unmeasured(&why)
						     : cost_from_entry(cost, document->path, error),
				  error);
	}
	return ret;
}

static int add_costs(struct steady_suite *suite, const struct document *document,
		     struct steady_error *error)
{
	int ret;

	if (json_object_get(document->root, "entries"))
		return add_entries(suite, document, error);
	ret = add_benchmarks(suite, document, error);
	if (ret < 0 || suite->costs.count)
		return ret;
	suite->is_one_result = true;
	return add(suite, json_text_in(document->root, "name"), cost_of_result(document, error),
		   error);
}

static int open_document(struct document *document, struct steady_error *error)
{
	return document_read(document, error)
		       ?: document_parse(document, JSON_REJECT_DUPLICATES, error);
}

struct steady_suite *steady_suite_load(const char *path, struct steady_error *error)
{
	struct document document = { .path = path };
	struct steady_suite *suite = steady_suite_new();
	int ret;

	if (!suite) {
		error_no_memory(error);
		return NULL;
	}
	ret = open_document(&document, error) ?: add_costs(suite, &document, error);
	document_release(&document);
	if (ret == 0)
		return suite;
	steady_suite_free(suite);
	return NULL;
}

struct steady_cost *steady_cost_load(const char *path, struct steady_error *error)
{
	struct document document = { .path = path };
	struct steady_cost *cost =
		open_document(&document, error) == 0 ? cost_of_result(&document, error) : NULL;

	document_release(&document);
	return cost;
}
