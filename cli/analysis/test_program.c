#include "analysis/test_program.h"

#include <errno.h>
#include <steadycount/test.h>
#include <string.h>
#include <unistd.h>

#include "child.h"

static bool assertions_use_translator(void)
{
	const char *source = getenv("STEADYCOUNT_SOURCE");
	const struct steady_options options = { .size = sizeof(options),
						.source = STEADY_SOURCE_TRANSLATOR,
						.scope = STEADY_SCOPE_COMMAND };
	struct steady_set *set = steady_open("instructions", &options, NULL);
	struct steady_reading forecast = { .status = STEADY_MISSING };

	if (set)
		steady_forecast(set, 0, &forecast);
	steady_close(set);
	return forecast.status != STEADY_MISSING && !(source && strcasestr(source, "pmu"));
}

int test_program_begin(struct cli_call *call, const char **path, struct steady_rules *rules)
{
	struct steady_error error;
	int update = steady_update_requested(&error);

	if (update < 0)
		return cli_report(CLI_USAGE, &error);
	rules->update |= update;
	rules->how_to_update = "run with STEADYCOUNT_UPDATE=1";
	*path = steady_baseline_path(*path);
	if (assertions_use_translator())
		return 0;
	setenv("GLIBC_TUNABLES", steady_stable_tunables(), false);
	execvp(call->argv[0], call->argv);
	return cli_fail(errno == ENOENT ? CLI_NOT_FOUND : CLI_CANNOT_EXECUTE, "cannot run %s: %s",
			call->argv[0], strerror(errno));
}

void test_program_add_variables(struct measurement *measurement, bool keep_all)
{
	if (keep_all)
		cli_list_add(&measurement->conditions.env, STEADY_ALL_VARIABLES);
	if (!measurement->name)
		cli_list_add(&measurement->conditions.env, STEADY_GATED_VARIABLE "=1");
}

bool test_program_has_costs(struct measurement *measurement, struct steady_rules *rules)
{
	if (measurement->name)
		return !measurement->exit_status;
	if (!steady_span_count(measurement->set))
		return false;
	if (measurement->exit_status && !child_interruption &&
	    !steady_cost_error(measurement->whole)) {
		measurement->suite =
			cli_need(steady_suite_of_spans(measurement->set, measurement->whole));
		rules->prune = false;
	}
	return true;
}
