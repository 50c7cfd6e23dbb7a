/* The inside of a cost. */
#ifndef TOOLS_BASELINE_COST_H
#define TOOLS_BASELINE_COST_H

#include <steadycount/gate.h>

#include "base/array.h"
#include "json/values.h"

#define INSTRUCTIONS "instructions"
#define REP_ITERATIONS "rep-iterations"
#define MODEL_CYCLES "model-cycles"
#define CYCLE_CAUSE_PREFIX MODEL_CYCLES "-" /* of the events that add up to it */

/* The span of an assertion has its name, this, and any limit of its own in millionths of 1%. */
#define ASSERTION_MARK '\x1f'
#define ASSERTION_LIMIT_SCALE 1e6

/* In percent. No gate allows for more noise than this. */
#define MAX_SPREAD 5.0

#define COST_NO_MEMORY "there is too little memory to read it"
#define MACHINE_KEY_COUNT (STEADY_CPU_PROFILE + 1)
#define CONDITION_COUNT (STEADY_MODEL + 1)
/* What makes a count follow from more than the code, so that it has a spread to learn. */
#define NOISY_VARIATIONS                                                  \
	(STEADY_SAW_THREADS | STEADY_SAW_CLOCKS | STEADY_SAW_RANDOMNESS | \
	 STEADY_SAW_FIXED_RANDOMNESS)

struct event_count {
	char *event; /* as event_normal_name() spells it */
	uint64_t value;
	char *fault;	    /* NULL if it was counted in full, else why not */
	double spread;	    /* in percent */
	bool named;	    /* by the rules that recorded it, so it is kept by function too */
	ARRAY(double) runs; /* for one iteration, while its noise is being learnt */
};

/* Rows and their strings in one allocation. */
struct row_list {
	struct steady_profile_row *items;
	size_t count;
};

struct steady_cost {
	unsigned references;
	bool measured;
	struct steady_error error;
	ARRAY(struct event_count) events;
	uint64_t iterations;

	char *conditions[CONDITION_COUNT];
	bool known[CONDITION_COUNT]; /* set or looked up, though perhaps as NULL */
	bool unstable;		     /* it was saved by a run without --stable */

	bool has_limit; /* its assertion gave one, which outranks that of the rules */
	double limit;

	unsigned variations; /* as from steady_variations() */
	unsigned runs;	     /* that its spread rests on; 0 if that was never measured */
	char *obstacle;	     /* what kept its spread from being measured just now */

	struct steady_profile *profile;
	json_t *summary;	   /* see summary.h; NULL until it is first needed */
	struct row_list functions; /* likewise */
	struct row_list overhead;  /* still to be taken out of the profile's rows */
	uint64_t unlisted_bound; /* the most that a function missing from the rows can have taken */
};

struct condition_names {
	const char *key, *noun;
};

extern const struct condition_names condition_names[CONDITION_COUNT];

/* Return: a cost with nothing known of it, or NULL. */
struct steady_cost *cost_empty(void);
/* Return: a cost that was not measured because of @why, or NULL. */
struct steady_cost *cost_unmeasured(const struct steady_error *why);
/* Return: the cost that @readings give, with no conditions but its source, or NULL. */
struct steady_cost *cost_of_readings(const struct steady_reading *readings, size_t count);

/* Return: the count of @event, however it is spelled, and whether it is full or not; or NULL. */
struct event_count *cost_find(const struct steady_cost *cost, const char *event);
/* The same, but only if it is full. */
struct event_count *cost_counted(const struct steady_cost *cost, const char *event);
/* Add or replace a full count. Return: NULL for lack of memory. */
struct event_count *cost_put(struct steady_cost *cost, const char *event, uint64_t value);
double cost_per_iteration(const struct steady_cost *cost, const struct event_count *count);
/* Return: the least, for one iteration, that a change of @event is taken as a percentage of. */
double cost_least_base(const struct steady_cost *cost, const char *event);

bool event_is(const char *spelled, const char *event);
/* Whether the CPU profile @profile names a model of CPU, as nothing was fixed. */
bool cost_is_host_profile(const char *profile);
/* Whether it ran with a fixed address layout, as models of caches need. */
bool cost_ran_stable(const struct steady_cost *cost);

/*
 * Return: a copy of @text to free(), as a baseline file can hold it: if it is not UTF-8, each high
 * byte is spelled \xNN. NULL for lack of memory.
 */
char *text_storable(const char *text);

#endif
