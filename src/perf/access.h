/* What perf_event_open allows here, and why it refuses the rest. */
#ifndef PERF_ACCESS_H
#define PERF_ACCESS_H

#include "perf/group.h"

/* Try to count @place in user mode, or in kernel mode too. Return: 0 or a negative errno value. */
int access_try(const struct place *place, bool kernel);
/* Explain the negative @result of an open in @place that was not the event's own fault. */
int access_explain(int result, const struct place *place, bool kernel, struct steady_error *why);
int access_explain_any_thread(struct steady_error *why);
int access_explain_no_pmu(struct steady_error *why);
int access_explain_descriptors(size_t needed, struct steady_error *why);
int access_explain_locked_memory(struct steady_error *why);

#endif
