/* stat's stable conditions and profiles. */
#include "stat_analysis.h"

#include <steadycount/stable.h>
#include <string.h>

#include "analysis/run.h"
#include "output.h"
#include "render/csv.h"
#include "render/progress.h"
#include "render/table.h"
#include "tools/baseline/cost.h"

struct rows {
	const struct steady_profile_row *items;
	size_t count;
};

int stat_analysis_begin(struct stat_analysis *analysis)
{
	struct steady_error error;

	if (!analysis->stable)
		return 0;
	analysis->environment = steady_stable_environment(analysis->env.items, &error);
	return analysis->environment ? 0 : cli_report(CLI_USAGE, &error);
}

static struct rows rows_of(struct steady_profile *profile, enum steady_profile_by by)
{
	struct rows rows = { 0 };

	if (profile && steady_profile_rows(profile, by, &rows.items, &rows.count) < 0)
		cli_need(NULL);
	return rows;
}

static void write_csv(struct rows rows, bool by_line, FILE *out)
{
	struct csv csv = { .out = out };

	fputs(by_line ? "name,object,instructions,file,line\n" : "name,object,instructions\n", out);
	for (const struct steady_profile_row *row = rows.items; row < rows.items + rows.count;
	     row++) {
		csv_text(&csv, row->name);
		csv_text(&csv, row->object);
		csv_count(&csv, row->instructions);
		if (by_line) {
			csv_text(&csv, row->file);
			row->file ? csv_count(&csv, row->line) : csv_text(&csv, NULL);
		}
		csv_end_row(&csv);
	}
}

static void add_share(struct table *table, uint64_t instructions, uint64_t total)
{
	table_text(table, text_count(instructions).text);
	table_cell(table, "%s%%", text_decimal(100 * (double)instructions / (double)total, 1).text);
}

/* The name comes last, as a C++ one can be longer than the terminal is wide. */
static void write_table(struct rows rows, size_t top, uint64_t total, const struct view *view)
{
	struct table *table = table_new("rrlll");
	uint64_t rest = total;

	table_heading(table, "instructions", "share", "line", "object", "function");
	for (size_t i = 0; i < rows.count && i < top; i++) {
		const struct steady_profile_row *row = &rows.items[i];

		add_share(table, row->instructions, total);
		if (row->file)
			table_cell(table, "%s:%u", basename(row->file), row->line);
		else
			table_text(table, NULL);
		table_text(table, basename(row->object));
		table_text(table, row->name);
		rest -= row->instructions;
	}
	if (rows.count > top) {
		add_share(table, rest, total);
		table_text(table, NULL);
		table_text(table, NULL);
		table_cell(table, "(%s more)", text_count(rows.count - top).text);
		table_style(table, TEXT_DIM);
	}
	fputc('\n', view->out);
	table_finish(table, view->out, 2, view->colour);
}

static void write_profile(const struct stat_analysis *analysis, struct steady_profile *profile,
			  const struct view *view, json_t *document)
{
	bool by_line = analysis->by == STAT_BY_LINE;
	struct rows rows = rows_of(profile, by_line ? STEADY_BY_LINE : STEADY_BY_FUNCTION);

	if (document) {
		struct rows functions = rows_of(profile, STEADY_BY_FUNCTION);

		json_object_set_new(document, "functions",
				    run_rows_json(functions.items, functions.count, false));
		if (by_line)
			json_object_set_new(document, "lines",
					    run_rows_json(rows.items, rows.count, true));
	} else if (view->format == CLI_CSV) {
		write_csv(rows, by_line, view->out);
	} else if (rows.count) {
		write_table(rows, analysis->top, steady_profile_total(profile), view);
	}
}

static int write_callgrind(const char *path, struct steady_profile *profile, const char *command)
{
	char *text = NULL;
	size_t size;
	FILE *out = cli_need(open_memstream(&text, &size));
	int status;

	if (steady_profile_write_callgrind(profile, command, out) < 0)
		cli_need(NULL);
	fclose(out);
	status = cli_file_write(path, text, size);
	free(text);
	return status;
}

static void write_stable(struct steady_set *set, const struct view *view)
{
	char *variations = run_variations(set), *text;

	if (asprintf(&text, "Stable: a fixed environment, address layout and CPU (%s). %s",
		     steady_stable_cpu(), variations ?: "Nothing was seen that can vary.") < 0)
		cli_need(NULL);
	fputc('\n', view->out);
	text_wrap(view->out, text, 0, 0, view->width);
	free(variations);
	free(text);
}

int stat_analysis_end(struct stat_analysis *analysis, struct cli_call *call, struct steady_set *set,
		      json_t *document)
{
	struct steady_cost *cost = run_cost(analysis, set, call->argv);
	struct steady_error error;
	int status = 0;

	/* A partial count has no cost, but what it did count can still be shown. */
	if (!cost->profile && (analysis->by || analysis->callgrind)) {
		cost->profile = steady_profile_of(set, &error);
		if (!cost->profile)
			status = cli_fail(CLI_UNMEASURED, "%s", error.message);
	}
	if (document)
		run_add_conditions(document, analysis, set, cost);
	else if (analysis->stable && call->view.format == CLI_TABLE)
		write_stable(set, &call->view);
	if (analysis->by)
		write_profile(analysis, cost->profile, &call->view, document);
	if (analysis->callgrind && cost->profile)
		status = write_callgrind(analysis->callgrind, cost->profile,
					 steady_cost_get(cost, STEADY_ARGUMENTS));
	steady_cost_free(cost);
	steady_stable_environment_free(analysis->environment);
	return status;
}
