/* steadycount report: merge saved results, or show the samples that a probe saved. */
#include <steadycount/result.h>
#include <string.h>

#include "base/error.h"
#include "base/file.h"
#include "command.h"
#include "cores_show.h"
#include "inputs.h"
#include "merge.h"
#include "output.h"
#include "program.h"
#include "render/merged.h"
#include "render/progress.h"
#include "samples_file.h"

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

static int show_samples(struct report_job *report, const char *path,
			const struct steady_cores *samples)
{
	if (report->inputs.count > 1)
		return cli_usage_error(report->call,
				       "%s holds samples, so it must be the only file", path);
	if (html && file_is_same(html, path))
		return cli_usage_error(report->call, "--html would replace %s, which is the input",
				       path);
	return cores_show(&report->call->view, samples, html, deadline_ns);
}

static int merge_result(struct report_job *report, const char *path,
			const struct steady_result *result)
{
	if (strcmp(result->command, "report") == 0)
		return cli_fail(CLI_USAGE, "%s is itself a report, and would be counted twice",
				path);
	if (html || deadline_ns)
		return cli_usage_error(report->call, "%s is for samples, and %s holds readings",
				       html ? "--html" : "--deadline", path);
	merge_add(&report->merge, path, result->readings, result->count);
	progress_show("reading results", report->merge.files.count, report->inputs.count);
	if (result->exit_status && !report->failures++)
		report->first_failure = path;
	return CLI_OK;
}

static int add_readings(struct report_job *report, const struct document *document)
{
	struct steady_error error;
	struct steady_result *result =
		steady_result_parse(document->text, document->size, document->path, &error);
	int status;

	if (!result) {
		if (!*error.remedy && strcmp(error.cause, "malformed") == 0)
			error_set_remedy(
				&error,
				"give it what stat or watch wrote with --json or --csv, or samples "
				"whose first line has the columns cpu and ns, between commas, "
				"semicolons or tabs");
		return cli_report(CLI_USAGE, &error);
	}
	status = merge_result(report, document->path, result);
	steady_result_free(result);
	return status;
}

static int add_file(struct document *document, void *context)
{
	struct steady_cores *samples;
	struct steady_error error;
	int status;

	if (!samples_file_parse(document, &samples, &error))
		return add_readings(context, document);
	status = samples ? show_samples(context, document->path, samples)
			 : cli_report(CLI_USAGE, &error);
	steady_cores_free(samples);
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
	struct report_job report = { call, .inputs = { .visit = add_file, .context = &report } };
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
		"job. Each event gets its total, minimum, median, maximum, imbalance (the maximum "
		"over the mean) and the worst status in any file. A directory stands for the .json "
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
