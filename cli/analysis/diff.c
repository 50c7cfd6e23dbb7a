/* steadycount diff: compare two saved results. */
#include "analysis/gate.h"
#include "output.h"
#include "render/progress.h"

static struct gate gate = { .limit = STEADY_DEFAULT_LIMIT, .top = GATE_DEFAULT_TOP };

static const struct cli_option options[] = {
	GATE_OPTIONS(gate),
	{ 0 },
};

static int run(struct cli_call *call)
{
	struct steady_cost *before, *after;
	struct steady_error error;
	int status;

	if (cli_spare_input(call->argv[0]) || cli_spare_input(call->argv[1]))
		return CLI_USAGE;
	progress_during("reading the results");
	before = steady_cost_load(call->argv[0], &error);
	after = before ? steady_cost_load(call->argv[1], &error) : NULL;
	if (after) {
		gate.comparison = steady_compare(before, after, gate.limit, &error);
		gate.error = gate.comparison ? NULL : &error;
		status = gate_finish(&gate, call,
				     call->view.format == CLI_JSON ? json_document("diff") : NULL);
	} else {
		status = cli_report(CLI_USAGE, &error);
	}
	steady_comparison_free(gate.comparison);
	steady_cost_free(before);
	steady_cost_free(after);
	return status;
}

CLI_COMMAND(diff) = {
	.name = "diff",
	.summary = "compare two saved results, and name the functions that grew",
	.usage = "[OPTION...] OLD.json NEW.json",
	.description = "Compare the instructions and rep-iterations of two results saved by stat "
		       "or check with --json. Functions are named if both have a profile.\n"
		       "The exit status is 1 if a count grew by more than the limit, and 125 if a "
		       "count is not full or the two are not comparable.",
	.examples = "steadycount stat --stable --by function --json -o old.json -- seq 1000\n"
		    "steadycount stat --stable --by function --json -o new.json -- seq 1001\n"
		    "steadycount diff old.json new.json",
	.options = options,
	.formats = CLI_MARKDOWN,
	.file_operands = true,
	.min_operands = 2,
	.max_operands = 2,
	.run = run,
};
