/* steadycount doctor: what can be counted here, and what stands in the way of the rest. */
#include <steadycount/doctor.h>

#include "program.h"
#include "render/checkup.h"
#include "render/progress.h"
#include "scope.h"

static const char *events;
static int source;
static struct scope_options scope;

static const struct cli_option options[] = {
	{ "events", 'e', "LIST", "exit with 125 unless these events can be counted in full",
	  .events = &events },
	{ "source", 0, "SOURCE", "with -e, count hardware events from this source alone",
	  .choice = &source, .choices = cli_sources },
	{ "whole-cpu", 0, "CPUS", "with -e, try them on everything that runs on these CPUs",
	  .cpus = &scope.whole_cpu },
	{ "all-cpus", 'a', NULL, "with -e, try them on everything on every CPU",
	  .flag = &scope.all_cpus },
	{ "max-counters", 0, "N", "with -e, hold at most N hardware counters at once",
	  .number = &scope.max_counters, .minimum = 1 },
	{ 0 },
};

static int run(struct cli_call *call)
{
	bool whole = scope.whole_cpu || scope.all_cpus;
	struct steady_options request = {
		.size = sizeof(request),
		.source = source,
		.scope = STEADY_SCOPE_COMMAND,
		.max_counters = scope.max_counters,
		.dedicated = true,
	};
	struct steady_checkup *checkup;
	struct steady_error error;
	bool passed;

	if (!events && (whole || source || scope.max_counters))
		return cli_usage_error(call,
				       "these options say how to try events, so they need -e");
	if (whole && scope_apply(call, &scope, &request))
		return CLI_USAGE;
	progress_during("trying counters");
	checkup = steady_doctor(events, &request, &error);
	if (!checkup)
		return cli_report(cli_status_of(&error), &error);
	if (call->view.format == CLI_JSON)
		checkup_write_json(call->view.out, checkup);
	else
		checkup_write(&call->view, checkup);
	passed = checkup->events_in_full;
	steady_checkup_free(checkup);
	return passed ? CLI_OK : CLI_UNMEASURED;
}

const struct cli_command doctor_command = {
	.name = "doctor",
	.summary = "say what this machine can count, what is wrong, and how to fix it",
	.usage = "[-e LIST] [OPTION...]",
	.description =
		"Show what you can count here and from which source, then each thing that stands "
		"in the way, with its evidence and the smallest remedy. It changes nothing.\n"
		"Findings do not affect the exit status. With -e, the status is 125 unless all of "
		"the events can be counted at once, for the whole of a run.",
	.examples = "steadycount doctor\n"
		    "# After a kernel update: do the events of my monitor still fit?\n"
		    "steadycount doctor -a -e instructions,cycles,cache-misses",
	.options = options,
	.run = run,
};
