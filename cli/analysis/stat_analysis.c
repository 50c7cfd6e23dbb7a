/* stat's stable conditions and profiles. */
#include "stat_analysis.h"

#include <steadycount/stable.h>
#include <string.h>

#include "analysis/run.h"
#include "output.h"
#include "tools/baseline/cost.h"

int stat_analysis_begin(struct stat_analysis *analysis)
{
	struct steady_error error;

	if (!analysis->stable)
		return 0;
	analysis->environment = steady_stable_environment(analysis->env.items, &error);
	return analysis->environment ? 0 : cli_report(CLI_USAGE, &error);
}

static void write_profile(const struct stat_analysis *analysis, struct steady_profile *profile,
			  const struct view *view, json_t *json)
{
	struct profile_rows rows = run_rows(profile, analysis->by == STAT_BY_LINE);

	if (json && rows.by_line) {
		struct profile_rows functions = run_rows(profile, false);

		profile_json(json, &functions);
	}
	if (json)
		profile_json(json, &rows);
	else if (view->format == CLI_CSV)
		profile_write_csv(view->out, &rows);
	else if (rows.count)
		profile_write_table(view, &rows, analysis->top, steady_profile_total(profile));
}

static int write_callgrind(const char *path, struct steady_profile *profile, const char *command)
{
	struct draft draft;

	if (steady_profile_write_callgrind(profile, command, draft_open(&draft)) < 0)
		cli_need(NULL);
	return cli_file_write(path, &draft, FILE_TRANSIENT);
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
		      json_t *json)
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
	if (json)
		run_add_conditions(json, analysis, set, cost);
	else if (analysis->stable && call->view.format == CLI_TABLE)
		write_stable(set, &call->view);
	if (analysis->by)
		write_profile(analysis, cost->profile, &call->view, json);
	if (analysis->callgrind && cost->profile)
		status = write_callgrind(analysis->callgrind, cost->profile,
					 steady_cost_get(cost, STEADY_ARGUMENTS));
	steady_cost_free(cost);
	steady_stable_environment_free(analysis->environment);
	return status;
}
