/* stat's stable conditions and profiles. */
#include "stat_analysis.h"

#include <steadycount/stable.h>
#include <string.h>

#include "analysis.h"
#include "analysis/run.h"
#include "analysis/stat_stacks.h"
#include "output.h"

static int begin_analysis(struct stat_analysis *analysis)
{
	struct steady_error error;

	if (!analysis->stable)
		return 0;
	analysis->environment = steady_stable_environment(analysis->env.items, &error);
	return analysis->environment ? 0 : cli_report(CLI_USAGE, &error);
}

static void give_cause(struct steady_reading *reading, enum steady_status status,
		       const struct steady_error *why)
{
	reading->status = status;
	reading->cause = why->cause;
	reading->detail = why->message;
	reading->remedy = why->remedy;
}

/* @part is NULL if the function could not be found. @why explains that, or else a lower bound. */
static void narrow_readings(struct steady_reading *readings, const struct stat_result *result,
			    struct steady_profile *part, const struct steady_error *why)
{
	static const struct steady_error not_split = {
		0, "not-split",
		"only the translator's and the models' events are known by function",
		"leave out --only for this event"
	};
	static const struct steady_error no_peak = {
		0, "not-split", "the peak of the heap belongs to a whole process",
		"count allocated-bytes, or leave out --only for this event"
	};

	for (size_t i = 0; i < result->count; i++) {
		struct steady_reading *reading = &readings[i];
		ssize_t event = stacks_event_of(part, result, i);

		if (reading->status == STEADY_MISSING)
			continue;
		if (event < 0)
			give_cause(reading, STEADY_MISSING, part ? &not_split : why);
		else if (strcmp(steady_profile_event(part, event), "peak-heap-bytes") == 0)
			give_cause(reading, STEADY_MISSING, &no_peak);
		else if (why->code && reading->status == STEADY_COUNTED)
			give_cause(reading, STEADY_PARTIAL, why);
		reading->value =
			reading->status == STEADY_MISSING ? 0 : steady_profile_totals(part)[event];
	}
}

static int narrow(struct stat_analysis *analysis, struct stat_result *result)
{
	struct steady_profile *whole = analysis->profile, *part = NULL;
	struct steady_error *why = &analysis->shortfall, lines;

	if (whole)
		part = steady_profile_only(whole, analysis->only, why);
	if (whole && !part && steady_profile_check_lines(whole, &lines) < 0)
		cli_report(0, &lines);
	steady_profile_check_complete(part, why);
	narrow_readings(result->readings, result, part, why);
	for (size_t i = 0; i < result->span_count; i++) {
		struct steady_profile *span =
			part ? cli_need(steady_profile_in_span(part, result->spans[i].name, NULL))
			     : NULL;

		narrow_readings(stat_span_readings(result, i), result, span, why);
		steady_profile_free(span);
	}
	result->only = analysis->only;
	analysis->profile = part;
	steady_profile_free(whole);
	return part ? 0 : CLI_UNMEASURED;
}

static int read_analysis(struct stat_analysis *analysis, struct stat_result *result)
{
	if (!analysis->by && !analysis->only && !analysis->callgrind && !analysis->folded &&
	    !analysis->flamegraph)
		return 0;
	analysis->profile = steady_profile_of(result->set, &analysis->shortfall);
	if (analysis->only)
		return narrow(analysis, result);
	return analysis->profile ? 0 : cli_fail(CLI_UNMEASURED, "%s", analysis->shortfall.message);
}

static void write_rows(const struct stat_analysis *analysis, const struct view *view, json_t *json)
{
	struct profile_rows rows = run_rows(analysis->profile, analysis->by == STAT_BY_LINE);

	if (json && rows.by_line) {
		struct profile_rows functions = run_rows(analysis->profile, false);

		profile_json(json, &functions);
	}
	if (json)
		profile_json(json, &rows);
	else if (view->format == CLI_CSV)
		profile_write_csv(view->out, &rows);
	else if (rows.count)
		profile_write_table(view, &rows, analysis->top,
				    steady_profile_total(analysis->profile));
}

/* @outcome is that of the call that filled @draft, which fails only for lack of memory. */
static int save(const char *path, struct draft *draft, int outcome)
{
	if (outcome < 0)
		cli_out_of_memory();
	return cli_file_write(path, draft, FILE_TRANSIENT);
}

static int write_files(const struct stat_analysis *analysis, const struct stat_result *result,
		       const char *command)
{
	struct steady_profile *profile = analysis->profile;
	size_t event = stacks_main_event(profile, result);
	struct steady_flamegraph_options page = { .size = sizeof(page),
						  .title = command,
						  .event = steady_profile_event(profile, event) };
	struct draft draft;
	int status = 0;

	if (analysis->callgrind)
		status |=
			save(analysis->callgrind, &draft,
			     steady_profile_write_callgrind(profile, command, draft_open(&draft)));
	if (analysis->flamegraph)
		status |= save(analysis->flamegraph, &draft,
			       steady_profile_write_flamegraph(profile, &page, draft_open(&draft)));
	if (analysis->folded)
		status |= stacks_check_size(profile)
				  ?: save(analysis->folded, &draft,
					  steady_profile_write_folded(profile, event,
								      draft_open(&draft)));
	return status;
}

static void write_stable(struct steady_set *set, bool real_timing, const struct view *view)
{
	char *variations = run_variations(set), *text;

	text = draft_format("Stable: a fixed environment, address layout and CPU (%s)%s. %s",
			    steady_stable_cpu(),
			    real_timing ? "" : ", with threads in turns on a fixed clock",
			    variations ?: "Nothing was seen that can vary.");
	fputc('\n', view->out);
	text_wrap(view->out, text, 0, 0, view->width);
	free(variations);
	free(text);
}

static void note_unread_lines(struct steady_profile *profile, const struct view *view, json_t *json)
{
	struct steady_error why;

	if (steady_profile_check_lines(profile, &why) == 0)
		return;
	if (json)
		finding_json(json_add_list(json, "findings"), NULL, &why);
	else if (view->format == CLI_TABLE)
		profile_write_finding(view, &why);
}

static int end_analysis(struct stat_analysis *analysis, struct cli_call *call,
			const struct stat_result *result, json_t *json)
{
	struct steady_cost *cost = run_cost(analysis, result->set, call->argv);
	bool by_stack = analysis->by == STAT_BY_STACK && analysis->profile;
	const struct view *view = &call->view;
	int status = 0;

	if (json)
		run_add_conditions(json, analysis, result->set, cost);
	else if (analysis->stable && view->format == CLI_TABLE)
		write_stable(result->set, analysis->real_timing, view);
	if (analysis->profile)
		status = write_files(analysis, result, steady_cost_get(cost, STEADY_ARGUMENTS));
	if (by_stack && view->format == CLI_TABLE)
		stacks_write_tables(analysis->profile, result, analysis->top, view);
	else if (by_stack && !json)
		status |= stacks_write_csv(analysis->profile, view->out);
	else if (by_stack)
		stacks_add_functions(analysis->profile, json);
	else if (analysis->by && analysis->by != STAT_BY_STACK)
		write_rows(analysis, view, json);
	note_unread_lines(analysis->profile, view, json);
	if (json && by_stack)
		status |= stacks_write_json(analysis->profile, json, view->out);
	else if (json)
		json_write(view->out, json);
	steady_cost_free(cost);
	steady_profile_free(analysis->profile);
	steady_stable_environment_free(analysis->environment);
	return status;
}

const struct stat_analyser stat_analyser = { begin_analysis, read_analysis, end_analysis };
