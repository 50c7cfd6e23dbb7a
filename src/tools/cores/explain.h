/* From samples to findings. */
#ifndef TOOLS_CORES_EXPLAIN_H
#define TOOLS_CORES_EXPLAIN_H

#include "tools/cores/result.h"

/*
 * Summarise and explain @result, which is complete unless @status is negative.
 * Return: it; or NULL, having released it.
 */
struct steady_cores *explain_result(struct result *result, int status, struct steady_error *error);

#endif
