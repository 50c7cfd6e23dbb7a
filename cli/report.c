/* steadycount report: merge saved results, or show the samples that a probe saved. */
#include "base/file.h"
#include "command.h"
#include "cores_show.h"
#include "inputs.h"
#include "merge.h"
#include "output.h"
#include "program.h"
#include "render/merged.h"
#include "render/progress.h"
#include "result_file.h"

static const char *html;
static uint64_t deadline_ns;

static const struct cli_option options[] = {
	{ "html", 0, "FILE", "for samples, also write a page of charts", .text = &html },
	{ "deadline", 0, "TIME",
	  "for samples, count the calls that took longer, and exit with 1 if any did",
	  .time_ns = &deadline_ns },
	{ 0 },
};

struct report_job {
	struct cli_call *call;
	struct inputs inputs;
	struct merge merge;
	size_t failures;
	const char *first_failure;
};

/* @file holds samples, or else was given an option that is for them. */
static int show_samples(struct report_job *report, const char *path, const struct result_file *file)
{
	if (!file->samples)
		return cli_usage_error(report->call, "%s is for samples, and %s holds readings",
				       html ? "--html" : "--deadline", path);
	if (report->inputs.count > 1)
		return cli_usage_error(report->call,
				       "%s holds samples, so it must be the only file", path);
	if (html && file_is_same(html, path))
		return cli_usage_error(report->call, "--html would replace %s, which is the input",
				       path);
	return cores_show(&report->call->view, file->samples, html, deadline_ns);
}

static int add_result(struct document *document, void *context)
{
	struct report_job *report = context;
	struct steady_error error;
	struct result_file file;
	int status = CLI_OK;

	if (result_file_parse(&file, document, &error) < 0) {
		status = cli_report(CLI_USAGE, &error);
	} else if (file.samples || html || deadline_ns) {
		status = show_samples(report, document->path, &file);
	} else {
		merge_add(&report->merge, document->path, file.readings, file.count);
		progress_show("reading results", report->merge.files.count, report->inputs.count);
		if (file.failed && !report->failures++)
			report->first_failure = document->path;
	}
	result_file_release(&file);
	return status;
}

static void write_merged(struct report_job *report)
{
	struct merged merged = merge_finish(&report->merge);

	if (report->failures)
		cli_warn("the command failed in %zu of %zu results, first in %s", report->failures,
			 report->inputs.count, report->first_failure);
	merged_write(&report->call->view, &merged);
}

static int run(struct cli_call *call)
{
	struct report_job report = { call, .inputs = { .visit = add_result, .context = &report } };
	int status = html ? cli_file_check(html) ?: cli_spare_file(html) : CLI_OK;

	progress_during("reading results");
	status = status ?: inputs_read(&report.inputs, call->argv, call->argc);
	if (status == CLI_OK && report.merge.files.count)
		write_merged(&report);
	merge_release(&report.merge);
	inputs_release(&report.inputs);
	return status;
}

const struct cli_command report_command = {
	.name = "report",
	.summary = "merge saved results, or show the samples of a probe",
	.usage = "[OPTION...] FILE...",
	.description =
		"Merge the JSON or CSV results of stat or watch, such as one from each rank of a "
		"job. "
		"Each event gets its total, minimum, median, maximum, imbalance (the maximum over "
		"the mean) and the worst status in any file. A directory stands for the .json "
		"files in it.\n"
		"One file of samples, saved by a probe or by cores, is shown as cores shows it.",
	.examples = "# Which rank does the most work?\n"
		    "mpirun -n 4 steadycount stat --json -o rank.%r.json -- ./solver\n"
		    "steadycount report rank.*.json",
	.options = options,
	.formats = CLI_CSV,
	.file_operands = true,
	.min_operands = 1,
	.max_operands = -1,
	.run = run,
};
