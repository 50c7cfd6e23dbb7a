/* The result of stat for other programs: JSON and CSV. */
#include <stdlib.h>
#include <sys/utsname.h>

#include "render/stat.h"

const struct stat_split stat_splits[STAT_SPLITS] = {
	{ STEADY_PART_CORE_TYPE, "core_types", "core-type" },
	{ STEADY_PART_CPU, "cpus", "cpu" },
	{ STEADY_PART_PROCESS, "processes", "process" },
	{ STEADY_PART_THREAD, "threads", "thread" },
};

bool stat_spread(const struct stat_result *result, size_t index, struct steady_spread *spread)
{
	return result->runs.repeats > 1 && steady_spread(result->set, index, spread) == 0 &&
	       spread->runs > 0;
}

static json_t *spread_json(const struct steady_spread *spread)
{
	return json_pack("{si so so so}", "runs", (int)spread->runs, "minimum",
			 json_count(spread->minimum), "median", json_count(spread->median),
			 "maximum", json_count(spread->maximum));
}

static json_t *totals_json(const struct stat_result *result)
{
	json_t *readings = readings_json(result->readings, result->count);
	struct steady_spread spread;

	for (size_t i = 0; i < result->count; i++)
		if (stat_spread(result, i, &spread))
			json_object_set_new(json_array_get(readings, i), "spread",
					    spread_json(&spread));
	return readings;
}

static json_t *runs_json(const struct steady_runs *runs)
{
	return json_pack("{si si si ss? so}", "passes", (int)runs->passes, "repeats",
			 (int)runs->repeats, "done", (int)runs->done, "shared_event",
			 runs->shared_event, "shared",
			 runs->shared_event ? spread_json(&runs->shared) : json_null());
}

static json_t *id_json(int id)
{
	return id < 0 ? NULL : json_integer(id);
}

static json_t *parts_json(const struct stat_result *result, size_t split)
{
	struct steady_reading *readings = result->part_readings;
	json_t *parts = json_array();
	struct steady_part part;

	for (size_t i = 0; i < result->part_counts[split]; i++)
		if (steady_part_read(result->set, stat_splits[split].kind, i, &part, readings,
				     NULL) == 0)
			json_array_append_new(
				parts,
				json_pack("{so* so* so* so* so}", "cpu", id_json(part.cpu), "pid",
					  id_json(part.pid), "tid", id_json(part.tid), "name",
					  *part.name ? json_text(part.name) : NULL, "readings",
					  readings_json(readings, result->count)));
	return parts;
}

json_t *stat_json(const struct stat_result *result)
{
	struct steady_metric metrics[STEADY_MAX_METRICS];
	size_t metric_count = steady_metrics(result->set, result->readings, metrics);
	json_t *document = json_document("stat");
	struct utsname machine;

	uname(&machine);
	json_object_update_new(
		document,
		json_pack("{ss so so so so so so so so}", "version", STEADY_VERSION, "host",
			  json_text(machine.nodename), "architecture", json_text(machine.machine),
			  "scope", json_text(steady_scope_text(result->set)), "argv",
			  json_texts(result->argv), "exit_status",
			  result->ran && *result->argv ? json_integer(result->status) : json_null(),
			  "signal", result->signal ? json_integer(result->signal) : json_null(),
			  "readings", totals_json(result), "metrics",
			  metrics_json(metrics, metric_count)));
	if (result->runs.passes > 1 || result->runs.repeats > 1)
		json_object_set_new(document, "runs", runs_json(&result->runs));
	for (size_t i = 0; i < STAT_SPLITS; i++)
		if (result->part_counts[i] || result->asked_parts & 1U << stat_splits[i].kind)
			json_object_set_new(document, stat_splits[i].key, parts_json(result, i));
	return document;
}

static void optional_count(struct csv *csv, bool known, uint64_t value)
{
	if (known)
		csv_count(csv, value);
	else
		csv_text(csv, NULL);
}

/* The fields after those of a reading. A total has no @split, and a part no @spread. */
static void end_row(struct csv *csv, const struct stat_result *result, const char *split,
		    const struct steady_part *part, const struct steady_spread *spread)
{
	csv_text(csv, steady_scope_text(result->set));
	csv_text(csv, split);
	optional_count(csv, part->cpu >= 0, part->cpu);
	optional_count(csv, part->pid >= 0, part->pid);
	optional_count(csv, part->tid >= 0, part->tid);
	csv_text(csv, part->name);
	optional_count(csv, spread->runs, spread->runs);
	optional_count(csv, spread->runs, spread->minimum);
	optional_count(csv, spread->runs, spread->maximum);
	csv_end_row(csv);
}

static void write_csv_parts(struct csv *csv, const struct stat_result *result, size_t split)
{
	struct steady_reading *readings = result->part_readings;
	struct steady_part part;

	for (size_t i = 0; i < result->part_counts[split]; i++) {
		if (steady_part_read(result->set, stat_splits[split].kind, i, &part, readings,
				     NULL))
			continue;
		for (size_t event = 0; event < result->count; event++) {
			reading_csv(csv, &readings[event]);
			end_row(csv, result, stat_splits[split].name, &part,
				&(struct steady_spread){ 0 });
		}
	}
}

void stat_write_csv(const struct stat_result *result, FILE *out)
{
	static const struct steady_part whole = { -1, -1, -1, "" };
	struct csv csv = { .out = out };

	fputs(READING_CSV_HEADING ",scope,part,cpu,pid,tid,name,runs,minimum,maximum\n", out);
	for (size_t i = 0; i < result->count; i++) {
		struct steady_spread spread;

		if (!stat_spread(result, i, &spread))
			spread = (struct steady_spread){ 0 };
		reading_csv(&csv, &result->readings[i]);
		end_row(&csv, result, "total", &whole, &spread);
	}
	for (size_t i = 0; i < STAT_SPLITS; i++)
		write_csv_parts(&csv, result, i);
}
