#include "analysis/run.h"

#include <string.h>
#include <unistd.h>

#include "tools/baseline/cost.h"

static const struct {
	enum steady_variation bit;
	const char *word, *phrase;
} variations[] = {
	{ STEADY_SAW_THREADS, "threads", "started threads" },
	{ STEADY_SAW_CHILDREN, "children", "started other processes" },
	{ STEADY_SAW_SIGNALS, "signals", "handled signals" },
	{ STEADY_SAW_CLOCKS, "clocks", "read clocks" },
	{ STEADY_SAW_RANDOMNESS, "randomness", "read random bytes (--seed N fixes them)" },
};

#define VARIATION_COUNT (sizeof(variations) / sizeof(*variations))

/* The C library buffers a terminal by the line, which costs more. */
static void set_terminal(struct steady_cost *cost)
{
	static const char *const streams[] = { "none", "stdin", "stdout", "stdin stdout" };

	steady_cost_set(cost, STEADY_TERMINAL,
			streams[isatty(STDIN_FILENO) | isatty(STDOUT_FILENO) << 1]);
}

/* Names alone: values differ between machines, and may be secret. */
static void set_variables(struct steady_cost *cost, char *const *environment)
{
	char *names = NULL;
	size_t size;
	FILE *list = cli_need(open_memstream(&names, &size));

	for (char *const *entry = environment; *entry; entry++)
		fprintf(list, "%s%.*s", entry == environment ? "" : " ", (int)strcspn(*entry, "="),
			*entry);
	fclose(list);
	steady_cost_set(cost, STEADY_ENVIRONMENT, names);
	free(names);
}

struct steady_cost *run_cost(const struct stat_analysis *run, struct steady_set *set,
			     char *const argv[])
{
	struct steady_cost *cost = cli_need(steady_cost_of(set));
	char *command = text_command(argv);

	steady_cost_set(cost, STEADY_ARGUMENTS, command);
	free(command);
	set_terminal(cost);
	if (run->stable)
		steady_cost_set(cost, STEADY_CPU_PROFILE, steady_stable_cpu());
	if (run->environment)
		set_variables(cost, run->environment);
	return cost;
}

/* `--env NAME` is how a secret is passed, so its value is not recorded. */
static json_t *environment_json(const struct stat_analysis *run)
{
	json_t *variables = json_object();

	for (char *const *entry = run->environment; *entry; entry++) {
		size_t length = strcspn(*entry, "=");
		char *name = cli_need(strndup(*entry, length));
		const char *value = *entry + length + 1;
		json_t *key = json_text(name);

		for (size_t i = 0; i < run->env.count; i++)
			value = strcmp(run->env.items[i], name) == 0 ? NULL : value;
		json_object_set_new(variables, json_string_value(key), json_text(value));
		json_decref(key);
		free(name);
	}
	return variables;
}

static json_t *stable_json(const struct stat_analysis *run, struct steady_set *set)
{
	json_t *fixed =
		json_pack("[sssss]", "environment", "hash-seeds", "stack", "address-layout", "cpu");
	json_t *varies = json_array();

	if (run->seeded)
		json_array_append_new(fixed, json_string("randomness"));
	for (size_t i = 0; i < VARIATION_COUNT; i++) {
		if (steady_variations(set) & variations[i].bit)
			json_array_append_new(varies, json_string(variations[i].word));
	}
	return json_pack("{ss so so so so}", "cpu_profile", steady_stable_cpu(), "fixed", fixed,
			 "varies", varies, "seed",
			 run->seeded ? json_count(run->seed) : json_null(), "environment",
			 environment_json(run));
}

void run_add_conditions(json_t *document, const struct stat_analysis *run, struct steady_set *set,
			struct steady_cost *cost)
{
	json_t *conditions = json_object();

	cost_write_conditions(cost, conditions);
	json_object_set_new(document, "conditions", conditions);
	if (run->stable)
		json_object_set_new(document, "stable", stable_json(run, set));
}

char *run_variations(struct steady_set *set)
{
	unsigned left = steady_variations(set);
	const char *separator = "The count may vary, as the command ";
	char *sentence = NULL;
	size_t size;
	FILE *out;

	if (!left)
		return NULL;
	out = cli_need(open_memstream(&sentence, &size));
	for (size_t i = 0; i < VARIATION_COUNT; i++) {
		if (left & variations[i].bit) {
			left &= ~variations[i].bit;
			fprintf(out, "%s%s", separator, variations[i].phrase);
			separator = left & (left - 1) ? ", " : " and ";
		}
	}
	fputc('.', out);
	fclose(out);
	return sentence;
}

json_t *run_rows_json(const struct steady_profile_row *rows, size_t count, bool by_line)
{
	json_t *list = json_array();

	for (const struct steady_profile_row *row = rows; row < rows + count; row++) {
		json_t *item = json_pack("{so so so}", "name", json_text(row->name), "object",
					 json_text(row->object), "instructions",
					 json_count(row->instructions));

		if (by_line) {
			json_object_set_new(item, "file", json_text(row->file));
			json_object_set_new(item, "line",
					    row->file ? json_count(row->line) : json_null());
		}
		json_array_append_new(list, item);
	}
	return list;
}
