/* What this folder adds to the command: see program.h. */
#ifndef CLI_ANALYSIS_ANALYSIS_H
#define CLI_ANALYSIS_ANALYSIS_H

#include "stat_analysis.h"

extern const struct cli_command check_command, compare_command, diff_command;
extern const struct stat_analyser stat_analyser; /* in stat_analysis.c */

#endif
