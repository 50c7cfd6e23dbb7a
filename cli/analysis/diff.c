/* steadycount diff: compare two saved results, or two baseline files. */
#include "analysis.h"
#include "analysis/gate.h"
#include "render/progress.h"

static struct gate gate;

static const struct cli_option options[] = {
	GATE_OPTIONS(gate),
	{ 0 },
};

static int compare_files(struct cli_call *call)
{
	struct steady_suite *before, *after;
	struct steady_error error;

	progress_during("reading the results");
	before = steady_suite_load(call->argv[0], &error);
	after = before ? steady_suite_load(call->argv[1], &error) : NULL;
	if (after)
		gate.report = cli_need(steady_judge_suites(before, after, &gate.rules));
	steady_suite_free(before);
	steady_suite_free(after);
	if (!gate.report)
		return cli_report(CLI_USAGE, &error);
	return gate_finish(&gate, call,
			   call->view.format == CLI_JSON ? json_document("diff") : NULL);
}

static int run(struct cli_call *call)
{
	int status = gate_begin(&gate, call, (const char *[]){ call->argv[0], call->argv[1], NULL })
			     ?: compare_files(call);

	gate_release(&gate);
	return status;
}

const struct cli_command diff_command = {
	.name = "diff",
	.summary = "compare two saved results or baseline files, and name the culprits",
	.usage = "[OPTION...] OLD.json NEW.json",
	.description = "Judge NEW against OLD as check does. Each is a result that stat or check "
		       "saved with --json, or a baseline file. Culprits are named if both have a "
		       "profile, and best if it has call stacks.\n"
		       "The exit status is 1 if a count grew by more than its limit, and 125 if a "
		       "count is not full or the two are not comparable.",
	.examples = "steadycount stat --stable --by stack --json -o old.json -- seq 1000\n"
		    "steadycount stat --stable --by stack --json -o new.json -- seq 1001\n"
		    "steadycount diff old.json new.json",
	.options = options,
	.formats = CLI_MARKDOWN,
	.file_operands = true,
	.min_operands = 2,
	.max_operands = 2,
	.run = run,
};
