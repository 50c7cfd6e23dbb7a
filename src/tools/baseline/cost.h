/* The inside of a cost, and its forms in JSON. */
#ifndef TOOLS_BASELINE_COST_H
#define TOOLS_BASELINE_COST_H

#include <steadycount/baseline.h>

struct json;
struct json_writer;

#define COST_NO_MEMORY "there is too little memory to read it"
#define KEY_COUNT (STEADY_CPU_PROFILE + 1)
#define CONDITION_COUNT (STEADY_ENVIRONMENT + 1)

/* Rows and their strings in one allocation. */
struct row_list {
	struct steady_profile_row *items;
	size_t count;
};

struct steady_cost {
	bool measured, has_rep_iterations;
	bool unstable; /* it was saved by a run without --stable */
	uint64_t instructions, rep_iterations;
	struct steady_profile *profile;
	struct row_list functions; /* no items until they are first needed */
	struct row_list overhead;  /* still to be taken out of the profile's rows */
	uint64_t unlisted_bound; /* the most that a function missing from the rows can have taken */
	char *conditions[CONDITION_COUNT];
	bool libc_known;
	struct steady_error error;
};

struct condition_names {
	const char *key, *noun;
};

extern const struct condition_names condition_names[CONDITION_COUNT];

/* Return: a cost with nothing known of it, or NULL. */
struct steady_cost *cost_empty(void);
/* Return: a cost that was not measured because of @why, or NULL. */
struct steady_cost *cost_unmeasured(const struct steady_error *why);
/* Whether the CPU profile @profile names a model of CPU, as nothing was fixed. */
bool cost_is_host_profile(const char *profile);

/* As steady_compare(), but a pass names no functions unless @with_functions. */
struct steady_comparison *cost_compare(struct steady_cost *before, struct steady_cost *after,
				       double limit, bool with_functions,
				       struct steady_error *error);

/* Return: 0 if @name can name an entry. */
int baselines_check_name(const char *name, struct steady_error *error);

/* In entry.c. */

/* Copy the known conditions from the members of @object. Return: false for lack of memory. */
bool cost_read_conditions(struct steady_cost *cost, const struct json *object);
void cost_write_conditions(struct steady_cost *cost, struct json_writer *json);
/* Return: the JSON of an entry of a baseline file, to free(), or NULL for lack of memory. */
char *cost_to_entry(struct steady_cost *cost, const char *name);
/* Parse @entry in full. Return: NULL if it is malformed, with @error naming @path. */
struct steady_cost *cost_from_entry(const struct json *entry, const char *path,
				    struct steady_error *error);

#endif
