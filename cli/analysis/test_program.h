/* What check does for a program that has the assertions of <steadycount/test.h>. */
#ifndef CLI_ANALYSIS_TEST_PROGRAM_H
#define CLI_ANALYSIS_TEST_PROGRAM_H

#include "analysis/measure.h"

/*
 * For --test: take the baseline's @path and whether to update it from the environment. Where the
 * translator is not to be used, become the program instead. Return: 0 or an exit status.
 */
int test_program_begin(struct cli_call *call, const char **path, struct steady_rules *rules);
/* Tell the assertions if their spans are judged. With @keep_all, keep the user's variables. */
void test_program_add_variables(struct measurement *measurement, bool keep_all);
/*
 * After the run. Return: whether there is anything to judge. The spans of a program that failed are
 * judged too, as one test's failure must not hide the baselines of the others.
 */
bool test_program_has_costs(struct measurement *measurement, struct steady_rules *rules);

#endif
