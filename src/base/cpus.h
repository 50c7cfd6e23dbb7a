/* Sets of CPUs, and the lists that name them, such as "0-3,8". */
#ifndef BASE_CPUS_H
#define BASE_CPUS_H

#include <stdbool.h>
#include <stddef.h>
#include <steadycount.h>

#define CPUS_MAX 8192 /* the most that Linux can be built for */
#define CPUS_WORD_BITS (8 * (int)sizeof(unsigned long))

/* All zeros is the empty set. The layout is the one that sched_setaffinity() takes. */
struct cpus {
	unsigned long words[CPUS_MAX / CPUS_WORD_BITS];
};

/* NOLINTBEGIN(bugprone-macro-parentheses): @cpu is declared here */
#define cpus_for_each(cpu, set) \
	for (int cpu = cpus_next(set, -1); (cpu) >= 0; (cpu) = cpus_next(set, cpu))
/* NOLINTEND(bugprone-macro-parentheses) */

/*
 * Parse numbers, ranges ("0-3") and strided ranges ("0-7:2"), separated by commas. Spaces may
 * surround each part. A blank list is the empty set, as it is in sysfs.
 * Return: 0, or -EINVAL with the cause "bad-cpu-list".
 */
int cpus_parse(const char *text, struct cpus *cpus, struct steady_error *error);
/* Write the shortest list of ranges, ending in "..." if it does not fit. Return: @text. */
char *cpus_format(const struct cpus *cpus, char *text, size_t size);

/* A CPU outside 0 to CPUS_MAX - 1 is in no set. */
void cpus_add(struct cpus *cpus, int cpu);
bool cpus_has(const struct cpus *cpus, int cpu);
int cpus_count(const struct cpus *cpus);
/* Return: the lowest CPU above @cpu, or -1. Pass -1 for the first. */
int cpus_next(const struct cpus *cpus, int cpu);
/* Each of these changes @cpus. */
void cpus_intersect(struct cpus *cpus, const struct cpus *other);
void cpus_subtract(struct cpus *cpus, const struct cpus *other);

#endif
