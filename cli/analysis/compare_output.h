/* The result of `compare`, in each format. */
#ifndef CLI_ANALYSIS_COMPARE_OUTPUT_H
#define CLI_ANALYSIS_COMPARE_OUTPUT_H

#include <steadycount.h>

#include "base/array.h"
#include "render/view.h"

struct compared_count {
	char *event;
	double value;
	double spread; /* between runs, in percent */
};

struct compared {
	const char *command;
	ARRAY(struct compared_count) counts; /* none if there is an error */
	struct steady_error error;	     /* its code is 0 if there is none */
};

struct comparison {
	struct compared *commands;
	size_t count;
	bool in_shell;
};

/* @compared may be NULL. Return: its count of @event, or NULL. */
const struct compared_count *compared_find(const struct compared *compared, const char *event);
void comparison_write(const struct comparison *comparison, const struct view *view);

#endif
