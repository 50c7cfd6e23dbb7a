/* steadycount list: the events that can be named here, and which source would count each. */
#include <string.h>

#include "command.h"
#include "program.h"
#include "render/progress.h"
#include "render/readings.h"
#include "render/table.h"

static int source;
static bool countable_only;

static const struct cli_option options[] = {
	{ "available", 0, NULL, "leave out events that cannot be counted here",
	  .flag = &countable_only },
	{ "source", 0, "SOURCE", "judge hardware events by this source alone", .choice = &source,
	  .choices = cli_sources },
	{ 0 },
};

struct listing {
	size_t seen, shown;
	struct table *table;
	json_t *events;
	struct csv csv;
};

static void add_row(struct table *table, const struct steady_event_info *event)
{
	bool countable = event->source != STEADY_SOURCE_AUTO;

	table_text(table, event->name);
	table_style(table, countable ? TEXT_BOLD : TEXT_PLAIN);
	table_text(table, event->kind);
	if (countable)
		table_text(table, steady_source_name(event->source));
	else
		table_cell(table, "none: %s", event->cause);
	table_style(table, countable ? TEXT_GREEN : TEXT_DIM);
	table_text(table, event->meaning);
}

static void add(const struct steady_event_info *event, void *context)
{
	struct listing *listing = context;

	progress_show("trying events", ++listing->seen, 0);
	if (countable_only && event->source == STEADY_SOURCE_AUTO)
		return;
	if (listing->events) {
		event_info_json(json_add_object(listing->events, NULL), event);
	} else if (listing->table) {
		add_row(listing->table, event);
	} else {
		if (!listing->shown)
			fputs(EVENT_INFO_CSV_HEADING "\n", listing->csv.out);
		event_info_csv(&listing->csv, event);
		csv_end_row(&listing->csv);
	}
	listing->shown++;
}

static int run(struct cli_call *call)
{
	const struct steady_options request = { .size = sizeof(request), .source = source };
	const char *pattern = call->argv[0];
	struct listing listing = { .csv.out = call->view.out };
	struct steady_error error;
	json_t *json = NULL;
	int ret;

	if (call->view.format == CLI_JSON) {
		json = json_document("list");
		listing.events = json_add_list(json, "events");
	} else if (call->view.format == CLI_TABLE) {
		listing.table = table_new("llll");
		table_heading(listing.table, "event", "kind", "source", "meaning");
	}
	ret = steady_list(pattern, &request, add, &listing, &error);
	if (listing.table)
		table_finish(listing.table, call->view.out, 0, call->view.colour);
	if (json)
		json_write(call->view.out, json);
	if (ret < 0) {
		rewind(call->view.out); /* half a list would pass for a whole one */
		return cli_report(cli_status_of(&error), &error);
	}
	if (!listing.shown)
		cli_warn("no event %smatches '%s'", listing.seen ? "that can be counted here " : "",
			 pattern ? pattern : "*");
	return CLI_OK;
}

const struct cli_command list_command = {
	.name = "list",
	.summary = "show the events that can be named, and what can count each here",
	.usage = "[OPTION...] [PATTERN]",
	.description = "Show each event with the source that would count it on this machine, for "
		       "this user, or else the reason that none can. PATTERN keeps the events that "
		       "match it, in any letter case.",
	.examples = "# What can I count here?\n"
		    "steadycount list --available\n"
		    "steadycount list branch",
	.options = options,
	.formats = CLI_CSV,
	.max_operands = 1,
	.run = run,
};
