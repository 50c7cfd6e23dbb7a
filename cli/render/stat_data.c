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

static void add_spread(json_t *json, const char *key, const struct steady_spread *spread)
{
	json_t *object = json_add_object(json, key);

	json_add_count(object, "runs", spread->runs);
	json_add_count(object, "minimum", spread->minimum);
	json_add_count(object, "median", spread->median);
	json_add_count(object, "maximum", spread->maximum);
}

static void add_totals(json_t *json, const struct stat_result *result)
{
	struct steady_spread spread;
	json_t *list = json_add_list(json, "readings");

	for (size_t i = 0; i < result->count; i++) {
		json_t *row = json_add_object(list, NULL);

		reading_json(row, &result->readings[i]);
		if (stat_spread(result, i, &spread))
			add_spread(row, "spread", &spread);
	}
}

static void add_runs(json_t *json, const struct steady_runs *runs)
{
	json_t *object = json_add_object(json, "runs");

	json_add_count(object, "passes", runs->passes);
	json_add_count(object, "repeats", runs->repeats);
	json_add_count(object, "done", runs->done);
	json_add_text(object, "shared_event", runs->shared_event);
	if (runs->shared_event)
		add_spread(object, "shared", &runs->shared);
	else
		json_add(object, "shared", json_null());
}

static void add_parts(json_t *json, const struct stat_result *result, size_t split)
{
	struct steady_reading *readings = result->part_readings;
	struct steady_part part;
	json_t *list, *row;

	list = json_add_list(json, stat_splits[split].key);
	for (size_t i = 0; i < result->part_counts[split]; i++) {
		if (steady_targets_part_read(result->targets, stat_splits[split].kind, i, &part,
					     readings, NULL))
			continue;
		row = json_add_object(list, NULL);
		part_json(row, &part, part.name);
		readings_json(row, readings, result->count);
	}
}

json_t *stat_begin_json(const struct stat_result *result)
{
	struct steady_metric metrics[STEADY_MAX_METRICS];
	json_t *json = json_document("stat");
	struct utsname machine;
	json_t *list;

	uname(&machine);
	json_add_text(json, "version", STEADY_VERSION);
	json_add_text(json, "host", machine.nodename);
	json_add_text(json, "architecture", machine.machine);
	json_add_text(json, "scope", steady_targets_scope_text(result->targets));
	list = json_add_list(json, "argv");
	for (char *const *word = result->argv; *word; word++)
		json_add_text(list, NULL, *word);
	json_add_count_if(json, "exit_status", result->ran && *result->argv, result->status);
	json_add_count_if(json, "signal", result->signal, result->signal);
	if (result->start_failure)
		finding_json(json, "error", result->start_failure);
	if (result->only)
		json_add_text(json, "only", result->only);
	add_totals(json, result);
	stat_add_spans(json, result);
	if (*result->left_out->cause)
		finding_json(json, "left_out", result->left_out);
	metrics_json(json, metrics, steady_metrics(result->set, result->readings, metrics));
	if (result->runs.passes > 1 || result->runs.repeats > 1)
		add_runs(json, &result->runs);
	for (size_t i = 0; i < STAT_SPLITS; i++)
		if (result->part_counts[i] || result->asked_parts & 1U << stat_splits[i].kind)
			add_parts(json, result, i);
	return json;
}

/* The fields after those of a reading. A total has no @split, and a part no @spread. */
static void end_row(struct csv *csv, const struct stat_result *result, const char *split,
		    const struct steady_part *part, const struct steady_spread *spread)
{
	csv_text(csv, steady_targets_scope_text(result->targets));
	csv_text(csv, split);
	csv_count_if(csv, part->cpu >= 0, part->cpu);
	csv_count_if(csv, part->pid >= 0, part->pid);
	csv_count_if(csv, part->tid >= 0, part->tid);
	csv_text(csv, part->name);
	csv_count_if(csv, spread->runs, spread->runs);
	csv_count_if(csv, spread->runs, spread->minimum);
	csv_count_if(csv, spread->runs, spread->maximum);
	csv_end_row(csv);
}

static void write_csv_parts(struct csv *csv, const struct stat_result *result, size_t split)
{
	struct steady_reading *readings = result->part_readings;
	struct steady_part part;

	for (size_t i = 0; i < result->part_counts[split]; i++) {
		if (steady_targets_part_read(result->targets, stat_splits[split].kind, i, &part,
					     readings, NULL))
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
