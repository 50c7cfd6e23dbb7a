/* What sysfs and procfs say about one CPU. */
#ifndef TOOLS_CORES_MACHINE_H
#define TOOLS_CORES_MACHINE_H

#include "tools/cores/result.h"

/* Running totals. Any may be STEADY_UNKNOWN. */
struct activity {
	uint64_t interrupts;
	uint64_t idle_entries[MAX_IDLE_STATES];
	uint64_t sibling_busy_ticks, sibling_ticks;
};

/* Fill in the type, capacity, sibling and idle states of @cpu. */
void machine_describe(int cpu, struct core_facts *facts);
void machine_activity(int cpu, const struct core_facts *facts, struct activity *activity);
/* Add to @facts what happened in @phase since @activity was taken, and take it again. */
void machine_note_activity(int cpu, enum steady_phase phase, struct activity *activity,
			   struct core_facts *facts);

/* Return: the sum of the column of @cpu in the text of /proc/interrupts, or STEADY_UNKNOWN. */
uint64_t interrupts_of_cpu(const char *table, int cpu);

#endif
