/* check --against: build and measure two versions of a git checkout, and judge one by the other. */
#ifndef CLI_ANALYSIS_AGAINST_H
#define CLI_ANALYSIS_AGAINST_H

#include "analysis/measure.h"
#include "analysis/versions.h"

/* clang-format off */
#define AGAINST_OPTIONS(against)                                                                   \
	{ "against", 0, "REVISION",                                                                \
	  "compare the working tree with its merge base with this, and use no baseline",           \
	  .text = &(against).revision },                                                           \
	{ "build", 0, "COMMAND", "with --against: the shell command that builds each version",     \
	  .text = &(against).build }
/* clang-format on */

struct against {
	const char *revision, *build;

	struct versions versions;
	struct steady_suite *before;
	int bypasses; /* the versions during whose runs a changed file of the checkout was opened */
	struct steady_error error;
};

/*
 * Give @gate its report or its error, and leave the working tree's run in @measurement.
 * Return: 0, or an exit status that outranks the gate's.
 */
int against_judge(struct against *against, struct measurement *measurement, struct gate *gate,
		  const struct cli_call *call);
void against_add_json(const struct against *against, json_t *json);
/* Remove the copies. Functions are named from their files, so write the result first. */
void against_release(struct against *against);

#endif
