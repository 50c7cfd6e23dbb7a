/* The files that report is given: finding them, and reading each once. */
#ifndef CLI_INPUTS_H
#define CLI_INPUTS_H

#include "json/document.h"

/* Start with only @visit and @context set. */
struct inputs {
	/* @document->path lasts as long as the inputs do. Return: 0 to go on, or an exit status. */
	int (*visit)(struct document *document, void *context);
	void *context;
	size_t count;	   /* of those known so far: a folder is one until it is reached */
	void *by_identity; /* a tsearch() tree of those that have been read */
};

/*
 * Visit each of @paths in order: a file, "-", or a folder's .json files.
 * Return: 0, what a visit returned, or CLI_USAGE after a message.
 */
int inputs_read(struct inputs *inputs, char *const *paths, size_t count);
void inputs_release(struct inputs *inputs);

#endif
