/* The files that report is given: finding them, and loading them on every CPU. */
#ifndef CLI_INPUTS_H
#define CLI_INPUTS_H

#include <sys/types.h>

#include "result_file.h"

struct input {
	dev_t device;
	ino_t inode;
	off_t size;
	struct input *next;
	char path[];
};

struct inputs {
	struct input *first, *last;
	size_t count;
	void *by_identity; /* a tsearch() tree, which owns the inputs */
};

/* Add a file, "-", or a folder's .json files. Return: 0, or CLI_USAGE after a message. */
int inputs_add(struct inputs *inputs, const char *path);
void inputs_release(struct inputs *inputs);

/* Return: 0 to go on, or an exit status. */
typedef int inputs_visitor(const char *path, const struct result_file *file, void *context);

/*
 * Call @visit for each file in order, one call at a time but from any thread.
 * Return: 0, what a call returned, or CLI_USAGE after a message on the first bad file.
 */
int inputs_load(const struct inputs *inputs, inputs_visitor *visit, void *context);

#endif
