/* The result of stat for people. */
#include <stdlib.h>
#include <string.h>

#include "render/message.h"
#include "render/stat.h"
#include "render/table.h"

#define INDENT 2
#define SAME_WORK_PERCENT 5 /* how far a shared event may vary among passes without a warning */
#define PART_COLUMNS 4	    /* before the events */

static void write_heading(const struct stat_result *result, const struct view *view)
{
	char *command = text_command(result->argv);

	if (*command) {
		fputs(result->times_only ? "During:  " : "Command: ", view->out);
		text_write_styled(view->out, command, TEXT_BOLD, view->colour);
		if (result->signal)
			fprintf(view->out, " (ended by signal %d: %s)", result->signal,
				strsignal(result->signal));
		else if (!result->ran)
			fputs(" (not run)", view->out);
		else if (result->status)
			fprintf(view->out, " (exit status %d)", result->status);
		fputc('\n', view->out);
	}
	text_wrap(view->out, steady_targets_scope_text(result->targets),
		  fprintf(view->out, "Scope:   "), strlen("Scope:   "), view->width);
	if (result->only)
		text_wrap(view->out, result->only, fprintf(view->out, "Only in: "),
			  strlen("Only in: "), view->width);
	fputc('\n', view->out);
	free(command);
}

static void add_status(struct table *table, const struct steady_reading *reading)
{
	const char *status = steady_status_name(reading->status);

	if (reading->status == STEADY_ESTIMATED)
		table_cell(table, "%s from %.1f%%", status, 100 * reading->coverage);
	else if (reading->cause)
		table_cell(table, "%s: %s", status, reading->cause);
	else
		table_text(table, status);
	table_style(table, reading_style(reading->status));
}

static void add_spread(struct table *table, const struct stat_result *result, size_t index)
{
	struct steady_reading low = result->readings[index], high = low;
	struct steady_spread spread;

	if (!stat_spread(result, index, &spread)) {
		table_text(table, NULL);
	} else if (spread.minimum == spread.maximum) {
		table_text(table, "always the same");
	} else {
		low.value = spread.minimum;
		high.value = spread.maximum;
		table_cell(table, "%s to %s", reading_value(&low).text, reading_value(&high).text);
	}
}

static void add_metric(struct table *table, const struct steady_metric *metric)
{
	bool counted = metric->status == STEADY_COUNTED;

	table_cell(table, "%s %s%s%s%s%s%s", metric->name, text_decimal(metric->value, 2).text,
		   *metric->unit && *metric->unit != '%' ? " " : "", metric->unit,
		   counted ? "" : " (", counted ? "" : steady_status_name(metric->status),
		   counted ? "" : ")");
}

const struct steady_reading *stat_whole_of(const struct stat_result *result, size_t index)
{
	if (strncasecmp(result->readings[index].event, STAT_CAUSE_PREFIX,
			strlen(STAT_CAUSE_PREFIX)) != 0)
		return NULL;
	for (size_t i = 0; i < result->count; i++)
		if (strcasecmp(result->readings[i].event, STAT_MODEL_CYCLES) == 0)
			return &result->readings[i];
	return NULL;
}

static void write_causes(const struct stat_result *result, const struct view *view)
{
	struct table *table = NULL;

	for (size_t i = 0; i < result->count; i++) {
		const struct steady_reading *part = &result->readings[i],
					    *whole = stat_whole_of(result, i);

		if (!whole || whole->status == STEADY_MISSING || !whole->value)
			continue;
		if (!table) {
			table = table_new("rrl");
			table_heading(table, whole->event, "share", "cause");
		}
		table_text(table, reading_value(part).text);
		table_cell(table, "%s%%",
			   text_decimal(100 * (double)part->value / (double)whole->value, 1).text);
		table_text(table, part->event + strlen(STAT_CAUSE_PREFIX));
	}
	if (table) {
		fputc('\n', view->out);
		table_finish(table, view->out, INDENT, view->colour);
	}
}

static void write_totals(const struct stat_result *result, const struct view *view)
{
	struct steady_metric metrics[STEADY_MAX_METRICS];
	size_t metric_count = steady_metrics(result->set, result->readings, metrics);
	struct table *table = table_new("rllllll");

	for (size_t i = 0; i < result->count; i++) {
		const struct steady_reading *reading = &result->readings[i];

		if (stat_whole_of(result, i))
			continue;
		table_text(table, reading_value(reading).text);
		table_style(table, TEXT_BOLD);
		table_text(table, reading_unit(reading));
		table_text(table, reading->event);
		table_text(table, reading_source(reading->source));
		table_style(table, TEXT_DIM);
		add_status(table, reading);
		add_spread(table, result, i);
		for (size_t m = 0; m < metric_count; m++) {
			if (metrics[m].numerator == i && metrics[m].status != STEADY_MISSING) {
				add_metric(table, &metrics[m]);
				break;
			}
		}
		table_end_row(table);
	}
	table_finish(table, view->out, INDENT, view->colour);
}

static void add_id(struct table *table, int id)
{
	if (id < 0)
		table_text(table, NULL);
	else
		table_cell(table, "%d", id);
}

static void add_part_value(struct table *table, const struct steady_reading *reading,
			   const struct stat_result *result, size_t index)
{
	const struct steady_reading *total = &result->readings[index];
	const char *unit = reading_unit(reading);
	bool counted = reading->status == STEADY_COUNTED;

	if (stat_whole_of(result, index) ||
	    (reading->status == STEADY_MISSING &&
	     (total->status == STEADY_MISSING || strcmp(reading->cause, "not-split") == 0))) {
		table_text(table, NULL);
		return;
	}
	table_cell(table, "%s%s%s%s%s", reading_value(reading).text, *unit ? " " : "", unit,
		   counted ? "" : " ", counted ? "" : steady_status_name(reading->status));
	table_style(table, reading_style(reading->status));
}

/* A row for each part, and a column for each event that can be split so. */
static void write_parts(const struct stat_result *result, size_t split, const struct view *view)
{
	static const char *const titles[PART_COLUMNS] = { "cpu", "pid", "tid", "name" };
	struct steady_reading *readings = result->part_readings;
	char *alignment = cli_need(calloc(PART_COLUMNS + result->count + 1, 1));
	struct steady_part part;
	struct table *table;

	memset(alignment, 'r', PART_COLUMNS + result->count);
	alignment[PART_COLUMNS - 1] = 'l';
	table = table_new(alignment);
	for (size_t i = 0; i < PART_COLUMNS + result->count; i++)
		table_title(table, i < PART_COLUMNS ? titles[i]
						    : result->readings[i - PART_COLUMNS].event);
	for (size_t i = 0; i < result->part_counts[split]; i++) {
		if (steady_targets_part_read(result->targets, stat_splits[split].kind, i, &part,
					     readings, NULL))
			continue;
		add_id(table, part.cpu);
		add_id(table, part.pid);
		add_id(table, part.tid);
		table_text(table, part.name);
		for (size_t event = 0; event < result->count; event++)
			add_part_value(table, &readings[event], result, event);
	}
	fputc('\n', view->out);
	table_finish(table, view->out, INDENT, view->colour);
	free(alignment);
}

static void write_spans(const struct stat_result *result, const struct view *view)
{
	char *alignment = cli_need(calloc(2 + result->count + 1, 1));
	struct table *table;

	memset(alignment, 'r', 2 + result->count);
	alignment[0] = 'l';
	table = table_new(alignment);
	table_title(table, "span");
	table_title(table, "iterations");
	for (size_t event = 0; event < result->count; event++)
		table_title(table, result->readings[event].event);
	for (size_t i = 0; i < result->span_count; i++) {
		table_text(table, result->spans[i].name);
		table_text(table, text_count(result->spans[i].iterations).text);
		for (size_t event = 0; event < result->count; event++)
			add_part_value(table, &stat_span_readings(result, i)[event], result, event);
	}
	fputc('\n', view->out);
	table_finish(table, view->out, INDENT, view->colour);
	free(alignment);
}

/* A span can fall short of a total that was counted in full, as when it was left open. */
static void explain_spans(const struct stat_result *result, const struct view *view)
{
	for (size_t i = 0; i < result->span_count * result->count; i++) {
		const struct steady_reading *reading = &result->span_readings[i];

		if (reading->cause && !result->readings[i % result->count].cause) {
			readings_explain(view->out, reading, 1, view->width);
			return;
		}
	}
}

static void write_runs(const struct steady_runs *runs, FILE *out)
{
	const struct steady_spread *shared = &runs->shared;
	unsigned planned = runs->passes * runs->repeats;

	if (planned <= 1 || !runs->done)
		return;
	fputc('\n', out);
	if (runs->passes > 1)
		fprintf(out, "The events took %u passes.\n", runs->passes);
	if (runs->repeats > 1)
		fprintf(out, "Each value is the median of %u runs.\n", runs->repeats);
	if (runs->done < planned)
		fprintf(out, "Only %u of %u runs were made.\n", runs->done, planned);
	if (runs->passes == 1 || !runs->shared_event || shared->runs < 2)
		return;
	fprintf(out, "%s ranged from %s to %s across them%s.\n", runs->shared_event,
		text_count(shared->minimum).text, text_count(shared->maximum).text,
		shared->maximum - shared->minimum > shared->maximum / 100 * SAME_WORK_PERCENT
			? ", so the passes did different work"
			: "");
}

static bool left_out_times(const struct stat_result *result)
{
	for (size_t i = 0; i < result->count; i++)
		if (result->readings[i].source != STEADY_SOURCE_TRANSLATOR)
			return false;
	return result->default_events && result->ran && !result->only;
}

void stat_write_table(const struct stat_result *result, const struct view *view)
{
	write_heading(result, view);
	write_totals(result, view);
	write_causes(result, view);
	if (result->span_count)
		write_spans(result, view);
	for (size_t i = 0; i < STAT_SPLITS; i++) {
		if (result->part_counts[i])
			write_parts(result, i, view);
		else if (result->ran && result->asked_parts & 1U << stat_splits[i].kind)
			fprintf(view->out, "\nNone of these events can be split by %s.\n",
				stat_splits[i].name);
	}
	if (left_out_times(result))
		fputs("\nFor times and page faults, add --rerun: they need a second, native run.\n",
		      view->out);
	write_runs(&result->runs, view->out);
	readings_explain(view->out, result->readings, result->count, view->width);
	explain_spans(result, view);
}
