/* Writing the message of a verdict. Text that does not fit is dropped. */
#ifndef TOOLS_ASSERT_VERDICT_H
#define TOOLS_ASSERT_VERDICT_H

#include <steadycount/test.h>

#include "base/digits.h"

#define VERDICT_FUNCTIONS 8
#define VERDICT_CULPRITS 3

/* Start a verdict with no text. Return: whether @outcome is a pass. */
bool verdict_begin(struct steady_verdict *verdict, enum steady_outcome outcome);
void verdict_add(struct steady_verdict *verdict, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* Add a function's name, cut short if it is long. */
void verdict_add_name(struct steady_verdict *verdict, const char *name);
/* Add a function's name and file, and end the line. */
void verdict_add_function(struct steady_verdict *verdict, const char *name, const char *object);
void verdict_add_source(struct steady_verdict *verdict, struct steady_cost *cost);
/* Add the costliest functions of @cost, if it has any, under @heading. */
void verdict_add_profile(struct steady_verdict *verdict, struct steady_cost *cost,
			 const char *heading);

/* Make the verdict undecided, with the message and remedy of @why. Return: false. */
bool verdict_undecided(struct steady_verdict *verdict, const char *heading,
		       const struct steady_error *why);
/* Return: whether @cost was measured in full. If not, the verdict is undecided. */
bool verdict_needs(struct steady_verdict *verdict, const struct steady_cost *cost);

#endif
