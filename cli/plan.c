/* steadycount plan: which events fit together on this machine now, and what limits them. */
#include <stdlib.h>

#include "command.h"
#include "program.h"
#include "render/progress.h"
#include "render/readings.h"
#include "render/table.h"

#define INDENT 2

static const char *events;
static int source;
static uint64_t max_counters;
static bool what_else;

static const struct cli_option options[] = {
	{ "events", 'e', "LIST", "the events to plan for, separated by commas", .events = &events },
	{ "what-else", 0, NULL, "also list the events that could be added without another pass",
	  .flag = &what_else },
	{ "source", 0, "SOURCE", "what counts hardware events; auto prefers a PMU that works",
	  .choice = &source, .choices = cli_sources },
	{ "max-counters", 0, "N", "plan to hold at most N hardware counters at once",
	  .number = &max_counters, .minimum = 1 },
	{ 0 },
};

static void add_passes(json_t *json, const struct steady_plan *plan)
{
	json_t *list = json_add_list(json, "passes");

	for (int pass = 0; pass < (int)plan->pass_count; pass++) {
		json_t *inner = json_add_list(list, NULL);

		for (size_t i = 0; i < plan->event_count; i++)
			if (plan->events[i].pass == pass)
				json_add_text(inner, NULL, plan->events[i].info.name);
	}
}

static void write_json(const struct steady_plan *plan, FILE *out)
{
	json_t *json = json_document("plan");
	json_t *list;

	add_passes(json, plan);
	list = json_add_list(json, "events");
	for (size_t i = 0; i < plan->event_count; i++) {
		json_t *row = json_add_object(list, NULL);

		event_info_json(row, &plan->events[i].info);
		json_add_count_if(row, "pass", plan->events[i].pass >= 0, plan->events[i].pass);
	}
	list = json_add_list(json, "limits");
	for (size_t i = 0; i < plan->limit_count; i++)
		finding_json(list, NULL, &plan->limits[i]);
	if (what_else)
		json_add_texts(json, "addable", plan->addable, plan->addable_count);
	json_write(out, json);
}

static void write_pass(const struct steady_plan *plan, int pass, const struct view *view)
{
	struct table *table = table_new("lll");

	fprintf(view->out, "%sPass %d of %zu\n", pass ? "\n" : "", pass + 1, plan->pass_count);
	for (size_t i = 0; i < plan->event_count; i++) {
		const struct steady_event_info *event = &plan->events[i].info;

		if (plan->events[i].pass != pass)
			continue;
		table_text(table, event->name);
		table_style(table, TEXT_BOLD);
		table_text(table, reading_source(event->source));
		table_text(table, event->meaning);
	}
	table_finish(table, view->out, INDENT, view->colour);
}

/* Return: how many events cannot be counted, each stored in @readings as a missing one. */
static size_t gather_uncountable(const struct steady_plan *plan, struct steady_reading *readings)
{
	size_t count = 0;

	for (size_t i = 0; i < plan->event_count; i++) {
		const struct steady_event_info *event = &plan->events[i].info;

		if (plan->events[i].pass < 0)
			readings[count++] = (struct steady_reading){ .event = event->name,
								     .cause = event->cause,
								     .detail = event->detail,
								     .remedy = event->remedy };
	}
	return count;
}

static void write_limits(const struct steady_plan *plan, const struct view *view)
{
	if (plan->limit_count)
		fputs("\nLimits\n", view->out);
	for (size_t i = 0; i < plan->limit_count; i++) {
		const struct steady_error *limit = &plan->limits[i];

		text_wrap(view->out, limit->message, fprintf(view->out, "  %s: ", limit->cause),
			  2 * INDENT, view->width);
		if (*limit->remedy)
			text_wrap(view->out, limit->remedy, fprintf(view->out, "    Remedy: "),
				  2 * INDENT, view->width);
	}
}

static void write_table(const struct steady_plan *plan, const struct steady_reading *uncountable,
			size_t uncountable_count, const struct view *view)
{
	for (size_t pass = 0; pass < plan->pass_count; pass++)
		write_pass(plan, (int)pass, view);
	if (plan->pass_count > 1)
		fputs("\n'steadycount stat --rerun' runs a command once for each pass.\n",
		      view->out);
	write_limits(plan, view);
	if (uncountable_count)
		fprintf(view->out, "%sCannot be counted here\n", plan->pass_count ? "\n" : "");
	readings_explain(view->out, uncountable, uncountable_count, view->width);
	if (what_else)
		fputs(plan->addable_count ? "\nAny one of these also fits, without another pass\n"
					  : "\nNothing else fits without another pass.\n",
		      view->out);
	for (size_t i = 0; i < plan->addable_count; i++)
		text_wrap(view->out, plan->addable[i], fprintf(view->out, "  "), 0, 0);
}

static int run(struct cli_call *call)
{
	const struct steady_options request = { .size = sizeof(request),
						.source = source,
						.max_counters = max_counters };
	struct steady_reading *uncountable;
	struct steady_error error;
	struct steady_plan *plan;
	size_t count;

	if (!events)
		return cli_usage_error(call, "name the events to plan for, with -e");
	progress_during("trying which events fit together");
	plan = steady_plan(events, &request, what_else, &error);
	if (!plan)
		return cli_report(cli_status_of(&error), &error);
	uncountable = cli_need(calloc(plan->event_count + 1, sizeof(*uncountable)));
	count = gather_uncountable(plan, uncountable);
	if (call->view.format == CLI_JSON)
		write_json(plan, call->view.out);
	else
		write_table(plan, uncountable, count, &call->view);
	free(uncountable);
	steady_plan_free(plan);
	return count ? CLI_UNMEASURED : CLI_OK;
}

const struct cli_command plan_command = {
	.name = "plan",
	.summary = "split events into passes that can each be counted in full",
	.usage = "-e LIST [OPTION...]",
	.description =
		"Split the events into few passes, each shown by a trial to run in full on this "
		"machine now. Say what each name means on this CPU, and what keeps them from one "
		"pass: the number of counters, offcore registers, an erratum, the watchdog or "
		"another user.\n"
		"The exit status is 125 if an event cannot be counted at all.",
	.examples = "steadycount plan -e instructions,branches,task-clock\n"
		    "steadycount plan -e instructions --what-else",
	.options = options,
	.run = run,
};
