#include "base/cpus.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"

#define WORD_COUNT (CPUS_MAX / CPUS_WORD_BITS)
#define SPACES " \t\r\n"

struct cpu_range {
	int first, last, stride;
};

void cpus_add(struct cpus *cpus, int cpu)
{
	if (cpu >= 0 && cpu < CPUS_MAX)
		cpus->words[cpu / CPUS_WORD_BITS] |= 1UL << cpu % CPUS_WORD_BITS;
}

bool cpus_has(const struct cpus *cpus, int cpu)
{
	return cpu >= 0 && cpu < CPUS_MAX &&
	       (cpus->words[cpu / CPUS_WORD_BITS] >> cpu % CPUS_WORD_BITS & 1);
}

int cpus_count(const struct cpus *cpus)
{
	int count = 0;

	for (int i = 0; i < WORD_COUNT; i++)
		if (cpus->words[i])
			count += __builtin_popcountl(cpus->words[i]);
	return count;
}

int cpus_next(const struct cpus *cpus, int cpu)
{
	for (cpu++; cpu < CPUS_MAX; cpu += CPUS_WORD_BITS - cpu % CPUS_WORD_BITS) {
		unsigned long rest = cpus->words[cpu / CPUS_WORD_BITS] >> cpu % CPUS_WORD_BITS;

		if (rest)
			return cpu + __builtin_ctzl(rest);
	}
	return -1;
}

void cpus_intersect(struct cpus *cpus, const struct cpus *other)
{
	for (int i = 0; i < WORD_COUNT; i++)
		cpus->words[i] &= other->words[i];
}

void cpus_subtract(struct cpus *cpus, const struct cpus *other)
{
	for (int i = 0; i < WORD_COUNT; i++)
		cpus->words[i] &= ~other->words[i];
}

static bool take(const char **cursor, char mark)
{
	if (**cursor != mark)
		return false;
	++*cursor;
	return true;
}

/* The parsing functions return NULL, or what is wrong. */
static const char *take_number(const char **cursor, int *number)
{
	const char *at = *cursor + strspn(*cursor, SPACES);

	if (*at < '0' || *at > '9')
		return "a number is missing";
	for (*number = 0; *at >= '0' && *at <= '9'; at++) {
		*number = *number * 10 + (*at - '0');
		if (*number >= CPUS_MAX)
			return "Linux numbers no CPU above 8191";
	}
	*cursor = at + strspn(at, SPACES);
	return NULL;
}

static const char *take_range(const char **cursor, struct cpu_range *range)
{
	const char *fault = take_number(cursor, &range->first);

	range->last = range->first;
	range->stride = 1;
	if (fault || !take(cursor, '-'))
		return fault;
	fault = take_number(cursor, &range->last);
	if (!fault && take(cursor, ':'))
		fault = take_number(cursor, &range->stride);
	if (fault)
		return fault;
	if (range->last < range->first)
		return "a range runs backwards";
	return range->stride ? NULL : "a stride is 0";
}

static const char *take_list(const char *cursor, struct cpus *cpus)
{
	while (cursor[strspn(cursor, SPACES)]) {
		struct cpu_range range = { 0 };
		const char *fault = take_range(&cursor, &range);

		if (fault)
			return fault;
		for (int cpu = range.first; cpu <= range.last; cpu += range.stride)
			cpus_add(cpus, cpu);
		if (*cursor && !take(&cursor, ','))
			return "only commas may separate its parts";
	}
	return NULL;
}

int cpus_parse(const char *text, struct cpus *cpus, struct steady_error *error)
{
	const char *fault;

	memset(cpus, 0, sizeof(*cpus));
	fault = take_list(text, cpus);
	if (!fault)
		return 0;
	memset(cpus, 0, sizeof(*cpus));
	error_set(error, EINVAL, "bad-cpu-list", "'%.200s' is not a list of CPUs: %s", text, fault);
	error_set_remedy(error, "write numbers and ranges, as in 0,2,4-7");
	return -EINVAL;
}

char *cpus_format(const struct cpus *cpus, char *text, size_t size)
{
	size_t used = 0;

	text[0] = '\0';
	for (int first = cpus_next(cpus, -1), last; first >= 0; first = cpus_next(cpus, last)) {
		for (last = first; cpus_has(cpus, last + 1);)
			last++;
		used += snprintf(text + used, size - used, "%s%d", used ? "," : "", first);
		if (used < size && last > first)
			used += snprintf(text + used, size - used, "-%d", last);
		if (used >= size) {
			if (size >= sizeof("..."))
				memcpy(text + size - sizeof("..."), "...", sizeof("..."));
			break;
		}
	}
	return text;
}
