/* The result of check or diff, in each format. */
#ifndef CLI_ANALYSIS_GATE_H
#define CLI_ANALYSIS_GATE_H

#include <steadycount/baseline.h>

#include "command.h"
#include "render/json.h"

#define GATE_DEFAULT_TOP 10

#define GATE_OPTIONS(gate)                                                                       \
	{ "limit", 0, "PERCENT", "fail if a count grows by more than this (default 1)",          \
	  .percent = &(gate).limit },                                                            \
	{                                                                                        \
		"top", 0, "N", "show the N functions that grew most (default 10); JSON has all", \
			.number = &(gate).top, .minimum = 1                                      \
	}

struct gate {
	double limit;
	uint64_t top;
	const char *name;		      /* of the baseline, or NULL */
	struct steady_comparison *comparison; /* NULL if there is none */
	const struct steady_error *error;     /* why there is no verdict, or NULL */
	const struct steady_cost *recorded;   /* what --update stored, or NULL */
	const char *note;		      /* beside those of the comparison, or NULL */
};

/* Write the result. @json is NULL, or a document to add to. Return: the exit status. */
int gate_finish(const struct gate *gate, struct cli_call *call, json_t *json);

#endif
