/* What the gate of a whole suite needs from that of one cost. */
#ifndef TOOLS_BASELINE_GATE_H
#define TOOLS_BASELINE_GATE_H

#include "tools/baseline/cost.h"

/* Return: a judgement with @outcome of a cost that has only one side, or NULL. */
struct steady_judgement *gate_one_side(const char *name, struct steady_cost *before,
				       struct steady_cost *after, const struct steady_rules *rules,
				       enum steady_gate_outcome outcome);

#endif
