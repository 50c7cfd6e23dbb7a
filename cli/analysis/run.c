#include "analysis/run.h"

#include <inttypes.h>
#include <stdlib.h>
#include <steadycount/stable.h>
#include <string.h>
#include <unistd.h>

#include "render/draft.h"

/* The C library buffers a terminal by the line, which costs more. */
static void set_terminal(struct steady_cost *cost)
{
	static const char *const streams[] = { "none", "stdin", "stdout", "stdin stdout" };

	steady_cost_set(cost, STEADY_TERMINAL,
			streams[isatty(STDIN_FILENO) | isatty(STDOUT_FILENO) << 1]);
}

/* Return: whether `--env NAME` was given. */
static bool passes_on(const struct stat_analysis *run, const char *name)
{
	for (size_t i = 0; i < run->env.count; i++) {
		if (strcmp(run->env.items[i], name) == 0)
			return true;
	}
	return false;
}

/* Names alone: values differ between machines, and may be secret. */
static void set_variables(struct steady_cost *cost, char *const *environment)
{
	struct draft names;
	FILE *list = draft_open(&names);

	for (char *const *entry = environment; *entry; entry++)
		fprintf(list, "%s%.*s", entry == environment ? "" : " ", (int)strcspn(*entry, "="),
			*entry);
	steady_cost_set(cost, STEADY_ENVIRONMENT, draft_close(&names));
	free(names.text);
}

void run_set_conditions(struct steady_cost *cost, const struct stat_analysis *run,
			char *const argv[])
{
	char *command = text_command(argv), seed[32];

	steady_cost_set(cost, STEADY_ARGUMENTS, command);
	free(command);
	set_terminal(cost);
	if (run->stable) {
		steady_cost_set(cost, STEADY_CPU_PROFILE, steady_stable_cpu());
		steady_cost_set(cost, STEADY_TIMING,
				run->real_timing ? STEADY_TIMING_REAL : STEADY_TIMING_FIXED);
	}
	snprintf(seed, sizeof(seed), "%" PRIu64, run->seed);
	steady_cost_set(cost, STEADY_SEED, run->seeded ? seed : NULL);
	if (run->environment && !passes_on(run, STEADY_ALL_VARIABLES))
		set_variables(cost, run->environment);
}

struct steady_cost *run_cost(const struct stat_analysis *run, struct steady_set *set,
			     char *const argv[])
{
	struct steady_cost *cost = cli_need(steady_cost_of(set));

	run_set_conditions(cost, run, argv);
	if (run->only)
		steady_cost_only(cost, run->only);
	return cost;
}

struct profile_rows run_rows(struct steady_profile *profile, bool by_line)
{
	struct profile_rows rows = { .by_line = by_line };

	if (profile && steady_profile_rows(profile, by_line ? STEADY_BY_LINE : STEADY_BY_FUNCTION,
					   &rows.items, &rows.count) < 0)
		cli_out_of_memory();
	return rows;
}

/* `--env NAME` is how a secret is passed, so its value is not recorded. */
static void add_environment(json_t *json, const struct stat_analysis *run)
{
	json_t *object = json_add_object(json, "environment");

	for (char *const *entry = run->environment; *entry; entry++) {
		size_t length = strcspn(*entry, "=");
		char *name = cli_need(strndup(*entry, length));
		bool secret = passes_on(run, name) || passes_on(run, STEADY_ALL_VARIABLES);

		json_add_text(object, name, secret ? NULL : *entry + length + 1);
		free(name);
	}
}

static void add_stable(json_t *json, const struct stat_analysis *run, struct steady_set *set)
{
	json_t *object = json_add_object(json, "stable");

	json_add_text(object, "cpu_profile", steady_stable_cpu());
	run_add_varies(object, run, set);
	json_add_count_if(object, "seed", run->seeded, run->seed);
	add_environment(object, run);
}

void run_add_cost(json_t *json, struct steady_cost *cost)
{
	char *text = steady_cost_error(cost) ? NULL : cli_need(steady_cost_json(cost));

	json_add(json, "cost", text ? cli_need(json_loads(text, 0, NULL)) : json_null());
	free(text);
}

void run_add_conditions(json_t *json, const struct stat_analysis *run, struct steady_set *set,
			struct steady_cost *cost)
{
	json_t *object = json_add_object(json, "conditions");

	for (int i = 0; steady_condition_key(i); i++)
		if (steady_cost_get(cost, i))
			json_add_text(object, steady_condition_key(i), steady_cost_get(cost, i));
	if (run->stable)
		add_stable(json, run, set);
	run_add_cost(json, cost);
}
