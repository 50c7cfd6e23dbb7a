/* steadycount report: merge saved results, or show the samples that a probe saved. */
#include <dirent.h>
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "command.h"
#include "cores_show.h"
#include "merge.h"
#include "output.h"
#include "progress.h"
#include "render/merged.h"
#include "result_file.h"

static const char *html;

static const struct cli_option options[] = {
	{ "html", 0, "FILE", "for samples, also write a page of charts", .text = &html },
	{ 0 },
};

struct input {
	dev_t device;
	ino_t inode;
	struct input *next;
	char path[];
};

struct inputs {
	struct input *first, **end;
	size_t count;
	void *by_identity; /* a tsearch() tree, which owns the inputs */
};

static int by_identity(const void *a, const void *b)
{
	const struct input *first = a, *second = b;

	if (first->device != second->device)
		return first->device < second->device ? -1 : 1;
	return (first->inode > second->inode) - (first->inode < second->inode);
}

static int cannot_read(const char *path)
{
	return cli_fail(CLI_USAGE, "cannot read %s: %s", path, strerror(errno));
}

static int add_file(struct inputs *inputs, const char *path, const struct stat *file)
{
	struct input *input = cli_need(malloc(sizeof(*input) + strlen(path) + 1)), **same;

	*input = (struct input){ .device = file->st_dev, .inode = file->st_ino };
	memcpy(input->path, path, strlen(path) + 1);
	same = cli_need(tsearch(input, &inputs->by_identity, by_identity));
	if (*same != input) {
		free(input);
		return cli_fail(CLI_USAGE, "%s and %s are one file, which would be counted twice",
				(*same)->path, path);
	}
	*inputs->end = input;
	inputs->end = &input->next;
	inputs->count++;
	return cli_spare_input(path);
}

static int is_result(const struct dirent *entry)
{
	const char *extension = strrchr(entry->d_name, '.');

	return entry->d_name[0] != '.' && extension && strcasecmp(extension, ".json") == 0;
}

static int add_directory(struct inputs *inputs, const char *directory)
{
	const char *slash = directory[strlen(directory) - 1] == '/' ? "" : "/";
	struct dirent **entries;
	int count = scandir(directory, &entries, is_result, versionsort), ret = 0;

	if (count < 0)
		return cannot_read(directory);
	for (int i = 0; i < count; i++) {
		struct stat file;
		char *path;

		if (asprintf(&path, "%s%s%s", directory, slash, entries[i]->d_name) < 0)
			cli_need(NULL);
		if (!ret)
			ret = stat(path, &file) ? cannot_read(path) : add_file(inputs, path, &file);
		free(path);
		free(entries[i]);
	}
	free(entries);
	return count ? ret : cli_fail(CLI_USAGE, "%s holds no .json files", directory);
}

static int add_operand(struct inputs *inputs, const char *path)
{
	struct stat file;

	if (strcmp(path, "-") ? stat(path, &file) : fstat(fileno(stdin), &file))
		return cannot_read(path);
	return S_ISDIR(file.st_mode) ? add_directory(inputs, path) : add_file(inputs, path, &file);
}

/* Release @file, which holds samples or else was to be shown as a page. */
static int show_samples(struct cli_call *call, const struct inputs *inputs, const char *path,
			struct result_file *file)
{
	int status;

	if (!file->samples)
		status =
			cli_usage_error(call, "--html is for samples, and %s holds readings", path);
	else if (inputs->count > 1)
		status = cli_usage_error(call, "%s holds samples, so it must be the only file",
					 path);
	else
		status = cores_show(call, file->samples, html);
	result_file_release(file);
	return status;
}

static int report_inputs(struct cli_call *call, const struct inputs *inputs, struct merge *merge)
{
	const char *first_failure = NULL;
	size_t failures = 0;

	for (const struct input *input = inputs->first; input; input = input->next) {
		struct steady_error error;
		struct result_file file;

		progress_show("reading results", merge->file_count, inputs->count);
		if (result_file_load(&file, input->path, &error))
			return cli_report(CLI_USAGE, &error);
		if (file.samples || html)
			return show_samples(call, inputs, input->path, &file);
		merge_add(merge, input->path, file.readings, file.count);
		if (json_integer_value(json_object_get(file.document, "exit_status")) &&
		    !failures++)
			first_failure = input->path;
		result_file_release(&file);
	}
	if (failures)
		cli_warn("the command failed in %zu of %zu results, first in %s", failures,
			 inputs->count, first_failure);
	merge_finish(merge);
	merged_write(call, merge);
	return CLI_OK;
}

static int run(struct cli_call *call)
{
	struct inputs inputs = { .end = &inputs.first };
	struct merge merge = { 0 };
	int status = html ? cli_file_check(html) : CLI_OK;

	for (int i = 0; i < call->argc && status == CLI_OK; i++)
		status = add_operand(&inputs, call->argv[i]);
	if (status == CLI_OK)
		status = report_inputs(call, &inputs, &merge);
	merge_release(&merge);
	tdestroy(inputs.by_identity, free);
	return status;
}

CLI_COMMAND(report) = {
	.name = "report",
	.summary = "merge saved results, or show the samples of a probe",
	.usage = "[OPTION...] FILE...",
	.description =
		"Merge the JSON results of stat or watch, such as one from each rank of a job. "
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
