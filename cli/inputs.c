#include "inputs.h"

#include <dirent.h>
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "command.h"
#include "output.h"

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

	*input = (struct input){ .device = file->st_dev,
				 .inode = file->st_ino,
				 .size = file->st_size };
	memcpy(input->path, path, strlen(path) + 1);
	same = cli_need(tsearch(input, &inputs->by_identity, by_identity));
	if (*same != input) {
		free(input);
		return cli_fail(CLI_USAGE, "%s and %s are one file, which would be counted twice",
				(*same)->path, path);
	}
	*(inputs->last ? &inputs->last->next : &inputs->first) = input;
	inputs->last = input;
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

int inputs_add(struct inputs *inputs, const char *path)
{
	struct stat file;

	if (strcmp(path, "-") ? stat(path, &file) : fstat(fileno(stdin), &file))
		return cannot_read(path);
	return S_ISDIR(file.st_mode) ? add_directory(inputs, path) : add_file(inputs, path, &file);
}

void inputs_release(struct inputs *inputs)
{
	tdestroy(inputs->by_identity, free);
}
