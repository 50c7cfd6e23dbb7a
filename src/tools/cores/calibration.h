/* Fixed pieces of work, timed on the current CPU, that stand in for counters. */
#ifndef TOOLS_CORES_CALIBRATION_H
#define TOOLS_CORES_CALIBRATION_H

#include "tools/cores/ticks.h"

/* Return: what the first touch of a page costs, or STEADY_UNKNOWN. */
uint64_t calibrate_fault_ns(const struct tick_clock *clock);
/* Return: the time of a chain of arithmetic, which follows the core's frequency alone. */
uint64_t calibrate_arithmetic_ns(const struct tick_clock *clock);

#endif
