#include "inputs.h"

#include <dirent.h>
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "output.h"

struct input {
	dev_t device;
	ino_t inode;
	char path[];
};

static int by_identity(const void *left, const void *right)
{
	const struct input *a = left, *b = right;

	return COMPARE(a->inode, b->inode) ?: COMPARE(a->device, b->device);
}

/* Release @document. */
static int visit(struct inputs *inputs, struct document *document)
{
	const char *path = document->path;
	struct input *input = cli_need(malloc(sizeof(*input) + strlen(path) + 1)), **first;
	int status;

	*input = (struct input){ document->identity.st_dev, document->identity.st_ino };
	document->path = memcpy(input->path, path, strlen(path) + 1);
	first = cli_need(tsearch(input, &inputs->by_identity, by_identity));
	if (*first == input) {
		status = cli_spare_file(path) ?: inputs->visit(document, inputs->context);
	} else {
		status = cli_fail(CLI_USAGE, "%s and %s are one file, which would be counted twice",
				  (*first)->path, path);
		free(input);
	}
	document_release(document);
	return status;
}

static int is_result(const struct dirent *entry)
{
	const char *extension = strrchr(entry->d_name, '.');

	return entry->d_name[0] != '.' && extension && strcasecmp(extension, ".json") == 0;
}

static int read_folder(struct inputs *inputs, const char *folder)
{
	const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
	struct steady_error error;
	struct dirent **entries;
	int count = scandir(folder, &entries, is_result, versionsort), status = 0;

	if (count < 0) {
		file_read_error(&error, errno, folder);
		return cli_report(CLI_USAGE, &error);
	}
	inputs->count += count - 1;
	for (int i = 0; i < count; i++) {
		char path[PATH_MAX + NAME_MAX + 1];
		struct document document = { .path = path };

		stpcpy(stpcpy(stpcpy(path, folder), slash), entries[i]->d_name);
		free(entries[i]);
		if (!status)
			status = document_read(&document, &error) < 0
					 ? cli_report(CLI_USAGE, &error)
					 : visit(inputs, &document);
	}
	free(entries);
	return count ? status : cli_fail(CLI_USAGE, "%s holds no .json files", folder);
}

static int read_operand(struct inputs *inputs, const char *path)
{
	struct document document = { .path = path };
	struct steady_error error;
	int ret = strcmp(path, "-") ? document_read(&document, &error)
				    : document_read_from(&document, STDIN_FILENO, &error);

	if (ret == -EISDIR)
		return read_folder(inputs, path);
	return ret < 0 ? cli_report(CLI_USAGE, &error) : visit(inputs, &document);
}

int inputs_read(struct inputs *inputs, char *const *paths, size_t count)
{
	int status = 0;

	inputs->count = count;
	for (size_t i = 0; i < count && !status; i++)
		status = read_operand(inputs, paths[i]);
	return status;
}

void inputs_release(struct inputs *inputs)
{
	tdestroy(inputs->by_identity, free);
}
