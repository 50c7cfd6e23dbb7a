#include "tools/baseline/cost.h"

#include <errno.h>
#include <stdlib.h>
#include <steadycount/stable.h>
#include <string.h>

#include "base/error.h"
#include "base/utf8.h"
#include "tools/profile/profile.h"

const struct condition_names condition_names[CONDITION_COUNT] = {
	[STEADY_ARCHITECTURE] = { "architecture", "architecture" },
	[STEADY_COUNTED_BY] = { "source", "source" },
	[STEADY_CPU_PROFILE] = { "cpu_profile", "CPU profile" },
	[STEADY_ARGUMENTS] = { "arguments", "command line" },
	[STEADY_LIBC] = { "libc", "libc" },
	[STEADY_RUNTIME] = { "runtime", "runtime" },
	[STEADY_TERMINAL] = { "terminal", "list of streams on a terminal" },
	[STEADY_ENVIRONMENT] = { "variables", "list of environment variables" },
};

static const char *architecture(void)
{
#if defined(__x86_64__)
	return "x86-64";
#elif defined(__aarch64__)
	return "arm64";
#else
	return STEADY_PROCESSOR;
#endif
}

bool cost_is_host_profile(const char *profile)
{
	return profile && strncmp(profile, "host", strlen("host")) == 0;
}

struct steady_cost *cost_empty(void)
{
	return calloc(1, sizeof(struct steady_cost));
}

struct steady_cost *cost_unmeasured(const struct steady_error *why)
{
	struct steady_cost *cost = cost_empty();

	if (cost)
		cost->error = *why;
	return cost;
}

static struct steady_cost *cost_made_here(enum steady_source source, uint64_t instructions)
{
	struct steady_cost *cost = cost_empty();

	if (!cost || steady_cost_set(cost, STEADY_ARCHITECTURE, architecture()) < 0 ||
	    steady_cost_set(cost, STEADY_COUNTED_BY, steady_source_name(source)) < 0 ||
	    steady_cost_set(cost, STEADY_CPU_PROFILE, steady_cpu_profile()) < 0) {
		steady_cost_free(cost);
		return NULL;
	}
	cost->measured = true;
	cost->instructions = instructions;
	return cost;
}

struct steady_cost *steady_cost_new(uint64_t instructions, uint64_t rep_iterations)
{
	struct steady_cost *cost = cost_made_here(STEADY_SOURCE_TRANSLATOR, instructions);

	if (cost) {
		cost->has_rep_iterations = true;
		cost->rep_iterations = rep_iterations;
	}
	return cost;
}

struct steady_cost *steady_cost_of(struct steady_set *set)
{
	struct steady_reading reading;
	struct steady_error why;
	struct steady_cost *cost;

	if (!set || steady_read(set, "instructions", &reading) < 0) {
		error_set(&why, EINVAL, "not-counted", "the set gave no reading of instructions");
		return cost_unmeasured(&why);
	}
	if (reading.status != STEADY_COUNTED) {
		error_set(&why, ENODATA, reading.cause, "the count of instructions is %s: %s",
			  steady_status_name(reading.status), reading.detail ?: reading.cause);
		error_set_remedy(&why, "%s", reading.remedy ?: "");
		return cost_unmeasured(&why);
	}
	cost = cost_made_here(reading.source, reading.value);
	if (cost) {
		cost->has_rep_iterations =
			steady_count(set, "rep-iterations", &cost->rep_iterations) == 0;
		cost->profile = steady_profile_of(set, NULL);
	}
	return cost;
}

void steady_cost_free(struct steady_cost *cost)
{
	if (!cost)
		return;
	for (int i = 0; i < CONDITION_COUNT; i++)
		free(cost->conditions[i]);
	steady_profile_free(cost->profile);
	free(cost->functions.items);
	free(cost->overhead.items);
	free(cost);
}

const struct steady_error *steady_cost_error(const struct steady_cost *cost)
{
	static const struct steady_error no_memory = { ENOMEM, "no-memory", "out of memory", "" };

	if (!cost)
		return &no_memory;
	return cost->measured ? NULL : &cost->error;
}

uint64_t steady_cost_instructions(const struct steady_cost *cost)
{
	return cost ? cost->instructions : 0;
}

uint64_t steady_cost_rep_iterations(const struct steady_cost *cost)
{
	return cost ? cost->rep_iterations : 0;
}

/* The most that store() can need. What it leaves of a long list is never touched. */
static size_t room_to_store(const char *text)
{
	return strlen(text) * strlen("\\xNN") + 1;
}

/* Copy @text as a baseline file can hold it, so that it equals what is read back. */
static char *store(char **space, const char *text)
{
	char *stored = *space, *end = stored;

	if (utf8_is_valid(text)) {
		end = stpcpy(end, text);
	} else {
		for (; *text; text++)
			end += sprintf(end, *text & 0x80 ? "\\x%02x" : "%c", (unsigned char)*text);
	}
	*space = end + 1;
	return stored;
}

static int copy_rows(struct row_list *list, const struct steady_profile_row *rows, size_t count)
{
	size_t size = count * sizeof(*rows) + 1;
	struct steady_profile_row *copies;
	char *space;

	for (size_t i = 0; i < count; i++)
		size += room_to_store(rows[i].name ?: "") + room_to_store(rows[i].object ?: "");
	copies = malloc(size);
	if (!copies)
		return -ENOMEM;
	space = (char *)(copies + count);
	for (size_t i = 0; i < count; i++) {
		copies[i] = (struct steady_profile_row){ .instructions = rows[i].instructions };
		copies[i].name = store(&space, rows[i].name ?: "");
		copies[i].object = store(&space, rows[i].object ?: "");
	}
	free(list->items);
	*list = (struct row_list){ copies, count };
	return 0;
}

static void take_from(uint64_t *value, uint64_t amount)
{
	*value -= amount < *value ? amount : *value;
}

/* Take out the overhead, add up rows of one function, and put the costliest first. */
static void finish_rows(struct steady_cost *cost)
{
	struct row_list *list = &cost->functions;

	list->count = rows_merge(list->items, list->count);
	for (size_t i = 0; i < cost->overhead.count; i++) {
		const struct steady_profile_row *extra = &cost->overhead.items[i];
		struct steady_profile_row *row =
			bsearch(extra, list->items, list->count, sizeof(*row), row_by_place);

		if (row)
			take_from(&row->instructions, extra->instructions);
	}
	cost->overhead.count = 0;
	qsort(list->items, list->count, sizeof(*list->items), row_by_cost);
	while (list->count && !list->items[list->count - 1].instructions)
		list->count--;
}

int steady_cost_functions(struct steady_cost *cost, const struct steady_profile_row **rows,
			  size_t *count)
{
	int ret = 0;

	if (cost && cost->profile && !cost->functions.items) {
		ret = steady_profile_rows(cost->profile, STEADY_BY_FUNCTION, rows, count)
			      ?: copy_rows(&cost->functions, *rows, *count);
		if (ret == 0)
			finish_rows(cost);
	}
	*rows = cost ? cost->functions.items : NULL;
	*count = cost ? cost->functions.count : 0;
	return ret;
}

int steady_cost_set_functions(struct steady_cost *cost, const struct steady_profile_row *rows,
			      size_t count)
{
	int ret = cost ? copy_rows(&cost->functions, rows, count) : -EINVAL;

	if (ret == 0) {
		cost->overhead.count = 0;
		cost->unlisted_bound = 0;
		finish_rows(cost);
	}
	return ret;
}

void steady_cost_subtract(struct steady_cost *cost, struct steady_cost *overhead)
{
	const struct steady_profile_row *rows;
	size_t count;

	if (steady_cost_error(cost) || steady_cost_error(overhead))
		return;
	take_from(&cost->instructions, overhead->instructions);
	take_from(&cost->rep_iterations, overhead->rep_iterations);
	if (cost->overhead.count)
		steady_cost_functions(cost, &rows, &count);
	if (steady_cost_functions(overhead, &rows, &count) == 0 &&
	    copy_rows(&cost->overhead, rows, count) == 0 && cost->functions.items)
		finish_rows(cost);
}

int steady_cost_set(struct steady_cost *cost, enum steady_condition condition, const char *value)
{
	char *copy, *space;

	if (!cost || (unsigned)condition >= CONDITION_COUNT)
		return -EINVAL;
	copy = space = value ? malloc(room_to_store(value)) : NULL;
	if (value && !copy)
		return -ENOMEM;
	if (value)
		store(&space, value);
	free(cost->conditions[condition]);
	cost->conditions[condition] = copy;
	cost->libc_known |= condition == STEADY_LIBC;
	return 0;
}

const char *steady_cost_get(struct steady_cost *cost, enum steady_condition condition)
{
	char libc[96];

	if (!cost || (unsigned)condition >= CONDITION_COUNT)
		return NULL;
	if (condition == STEADY_LIBC && !cost->libc_known && cost->profile) {
		bool ran = profile_describe_libc(cost->profile, libc, sizeof(libc));

		steady_cost_set(cost, STEADY_LIBC, ran ? libc : NULL);
	}
	return cost->conditions[condition];
}
