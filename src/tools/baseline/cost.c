/* A cost's counts and conditions. */
#include "tools/baseline/cost.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <steadycount/stable.h>
#include <string.h>

#include "base/error.h"
#include "base/utf8.h"
#include "tools/profile/profile.h"

/* A few more iterations are no regression in a program that hardly copies. */
#define INSTRUCTIONS_PER_REP_ITERATION 100

const struct condition_names condition_names[CONDITION_COUNT] = {
	[STEADY_ARCHITECTURE] = { "architecture", "architecture" },
	[STEADY_COUNTED_BY] = { "source", "source" },
	[STEADY_CPU_PROFILE] = { "cpu_profile", "CPU profile" },
	[STEADY_ARGUMENTS] = { "arguments", "command line" },
	[STEADY_LIBC] = { "libc", "libc" },
	[STEADY_RUNTIME] = { "runtime", "runtime" },
	[STEADY_TERMINAL] = { "terminal", "list of streams on a terminal" },
	[STEADY_ENVIRONMENT] = { "variables", "list of environment variables" },
	[STEADY_COMPILER] = { "compiler", "compiler" },
	[STEADY_TIMING] = { "timing", "timing" },
	[STEADY_ONLY] = { "only", "function that is counted" },
	[STEADY_SEED] = { "seed", "seed" },
	[STEADY_SUITE] = { "suite", "suite" },
	[STEADY_MODEL] = { "model", "version of the cost model" },
};

const char *steady_condition_key(enum steady_condition condition)
{
	return (unsigned)condition < CONDITION_COUNT ? condition_names[condition].key : NULL;
}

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

bool cost_ran_stable(const struct steady_cost *cost)
{
	return cost->conditions[STEADY_TIMING];
}

char *text_storable(const char *text)
{
	char *stored, *end;

	if (utf8_is_valid(text))
		return strdup(text);
	stored = end = malloc(strlen(text) * strlen("\\xNN") + 1);
	for (; stored && *text; text++)
		end += sprintf(end, *text & 0x80 ? "\\x%02x" : "%c", (unsigned char)*text);
	return stored;
}

/* Users may spell an event in any case, and ":u" is what it means anyway. */
static size_t bare_length(const char *event)
{
	size_t length = strlen(event);

	return length > 2 && strcasecmp(event + length - 2, ":u") == 0 ? length - 2 : length;
}

bool event_is(const char *spelled, const char *event)
{
	size_t length = bare_length(event);

	return bare_length(spelled) == length && strncasecmp(spelled, event, length) == 0;
}

static char *event_normal_name(const char *spelled)
{
	char *name = strndup(spelled, bare_length(spelled));

	for (char *next = name; next && *next; next++)
		*next = (char)tolower((unsigned char)*next);
	return name;
}

struct event_count *cost_find(const struct steady_cost *cost, const char *event)
{
	for (size_t i = 0; cost && i < cost->events.count; i++) {
		if (event_is(cost->events.items[i].event, event))
			return &cost->events.items[i];
	}
	return NULL;
}

struct event_count *cost_counted(const struct steady_cost *cost, const char *event)
{
	struct event_count *count = cost_find(cost, event);

	return count && !count->fault ? count : NULL;
}

struct event_count *cost_put(struct steady_cost *cost, const char *event, uint64_t value)
{
	struct event_count *count = cost_find(cost, event);

	if (!count) {
		char *name = event_normal_name(event);

		if (!name || !array_append(&cost->events, .event = name)) {
			free(name);
			return NULL;
		}
		count = &cost->events.items[cost->events.count - 1];
	}
	free(count->fault);
	count->fault = NULL;
	count->value = value;
	return count;
}

double cost_per_iteration(const struct steady_cost *cost, const struct event_count *count)
{
	return (double)count->value / (double)cost->iterations;
}

double cost_least_base(const struct steady_cost *cost, const char *event)
{
	uint64_t least = steady_cost_instructions(cost) / INSTRUCTIONS_PER_REP_ITERATION;

	return event_is(event, REP_ITERATIONS) ? (double)least / (double)cost->iterations : 0;
}

struct steady_cost *cost_empty(void)
{
	struct steady_cost *cost = calloc(1, sizeof(*cost));

	if (cost)
		cost->references = cost->iterations = 1;
	return cost;
}

struct steady_cost *cost_unmeasured(const struct steady_error *why)
{
	struct steady_cost *cost = cost_empty();

	if (cost)
		cost->error = *why;
	return cost;
}

struct steady_cost *steady_cost_share(struct steady_cost *cost)
{
	if (cost)
		cost->references++;
	return cost;
}

/* Return: @cost, or NULL once it is released if it is not @fine. */
static struct steady_cost *unless_broken(struct steady_cost *cost, bool fine)
{
	if (fine)
		return cost;
	steady_cost_free(cost);
	return NULL;
}

static bool put_reading(struct steady_cost *cost, const struct steady_reading *reading)
{
	struct event_count *count = cost_put(cost, reading->event, reading->value);

	if (!count || reading->status == STEADY_COUNTED)
		return count;
	if (asprintf(&count->fault, "%s: %s", steady_status_name(reading->status),
		     reading->detail ?: reading->cause ?: "no cause was saved") >= 0)
		return true;
	count->fault = NULL;
	return false;
}

/* rep-iterations may be missing, as on a PMU, but a partial count of them would hide a copy. */
static bool spoils_cost(const struct steady_reading *reading)
{
	if (reading->status == STEADY_COUNTED)
		return false;
	return event_is(reading->event, INSTRUCTIONS) ||
	       (event_is(reading->event, REP_ITERATIONS) && reading->status != STEADY_MISSING);
}

struct steady_cost *cost_of_readings(const struct steady_reading *readings, size_t count)
{
	struct steady_cost *cost = cost_empty();
	bool fine = cost;

	for (size_t i = 0; fine && i < count; i++) {
		const struct steady_reading *reading = &readings[i];

		fine = put_reading(cost, reading);
		if (fine && event_is(reading->event, INSTRUCTIONS))
			fine = steady_cost_set(cost, STEADY_COUNTED_BY,
					       steady_source_name(reading->source)) == 0;
		if (fine && spoils_cost(reading) && !cost->error.code) {
			error_set(&cost->error, ENODATA, reading->cause ?: "not-counted",
				  "the count of %s is %s", reading->event,
				  cost_find(cost, reading->event)->fault);
			error_set_remedy(&cost->error, "%s", reading->remedy ?: "");
		}
	}
	if (fine && !cost_find(cost, INSTRUCTIONS))
		error_set(&cost->error, ENODATA, "not-counted",
			  "there is no reading of instructions");
	if (fine)
		cost->measured = !cost->error.code;
	return unless_broken(cost, fine);
}

static struct steady_cost *made_here(struct steady_cost *cost)
{
	return unless_broken(
		cost, steady_cost_set(cost, STEADY_ARCHITECTURE, architecture()) == 0 &&
			      steady_cost_set(cost, STEADY_CPU_PROFILE, steady_cpu_profile()) == 0);
}

struct steady_cost *steady_cost_new(uint64_t instructions, uint64_t rep_iterations)
{
	const struct steady_reading readings[] = {
		{ INSTRUCTIONS, instructions, STEADY_COUNTED, .source = STEADY_SOURCE_TRANSLATOR },
		{ REP_ITERATIONS, rep_iterations, .status = STEADY_COUNTED },
	};

	return made_here(cost_of_readings(readings, sizeof(readings) / sizeof(*readings)));
}

struct steady_cost *steady_cost_of(struct steady_set *set)
{
	size_t count = set ? steady_size(set) : 0;
	struct steady_reading *readings = calloc(count + 1, sizeof(*readings));
	struct steady_cost *cost;

	if (!readings)
		return NULL;
	if (count && steady_read_all(set, readings) < 0)
		count = 0;
	cost = made_here(cost_of_readings(readings, count));
	for (size_t i = 0; i < count; i++)
		if (readings[i].source == STEADY_SOURCE_MODEL)
			steady_cost_set(cost, STEADY_MODEL, STEADY_MODEL_VERSION);
	free(readings);
	if (cost && cost->measured) {
		cost->variations = steady_variations(set);
		cost->profile = steady_profile_of(set, NULL);
	}
	return cost;
}

void steady_cost_free(struct steady_cost *cost)
{
	if (!cost || --cost->references)
		return;
	for (size_t i = 0; i < cost->events.count; i++) {
		free(cost->events.items[i].event);
		free(cost->events.items[i].fault);
		free(cost->events.items[i].runs.items);
	}
	free(cost->events.items);
	for (int i = 0; i < CONDITION_COUNT; i++)
		free(cost->conditions[i]);
	free(cost->obstacle);
	steady_cost_set_profile(cost, NULL);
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

int steady_cost_count(const struct steady_cost *cost, const char *event, uint64_t *value)
{
	const struct event_count *count =
		steady_cost_error(cost) ? NULL : cost_counted(cost, event);

	*value = count ? count->value : 0;
	return count ? 0 : -ENODATA;
}

uint64_t steady_cost_instructions(const struct steady_cost *cost)
{
	uint64_t value;

	steady_cost_count(cost, INSTRUCTIONS, &value);
	return value;
}

uint64_t steady_cost_rep_iterations(const struct steady_cost *cost)
{
	uint64_t value;

	steady_cost_count(cost, REP_ITERATIONS, &value);
	return value;
}

uint64_t steady_cost_iterations(const struct steady_cost *cost)
{
	return cost ? cost->iterations : 1;
}

int steady_cost_set_iterations(struct steady_cost *cost, uint64_t iterations)
{
	if (!cost || !iterations || iterations > INT64_MAX)
		return -EINVAL;
	cost->iterations = iterations;
	return 0;
}

int steady_cost_set(struct steady_cost *cost, enum steady_condition condition, const char *value)
{
	char *copy;

	if (!cost || (unsigned)condition >= CONDITION_COUNT)
		return -EINVAL;
	copy = value ? text_storable(value) : NULL;
	if (value && !copy)
		return -ENOMEM;
	free(cost->conditions[condition]);
	cost->conditions[condition] = copy;
	cost->known[condition] = true;
	return 0;
}

const char *steady_cost_get(struct steady_cost *cost, enum steady_condition condition)
{
	char text[256];

	if (!cost || (unsigned)condition >= CONDITION_COUNT)
		return NULL;
	if (cost->known[condition] || !cost->profile)
		return cost->conditions[condition];
	if (condition == STEADY_LIBC || condition == STEADY_COMPILER) {
		bool found = condition == STEADY_LIBC
				     ? profile_describe_libc(cost->profile, text, sizeof(text))
				     : profile_describe_compiler(cost->profile, text, sizeof(text));

		steady_cost_set(cost, condition, found ? text : NULL);
	}
	return cost->conditions[condition];
}
