/* Costs, their comparison, and the files that keep them. Link steadycount-test. */
#ifndef STEADYCOUNT_BASELINE_H
#define STEADYCOUNT_BASELINE_H

#include <stdbool.h>
#include <steadycount/profile.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The least that a cost should hold, and how much each may grow by default, in percent. */
#define STEADY_COST_EVENTS "instructions,rep-iterations"
#define STEADY_DEFAULT_LIMIT 1.0

/*
 * What a block, a span or a command took: a count of each event, its profile and its conditions, or
 * else why it could not be measured. Every call treats a NULL cost as one that could not be.
 */
struct steady_cost;

/*
 * The conditions of a cost. The first three and the timing key a baseline, and costs that differ in
 * STEADY_ONLY are not comparable. A change in the rest is pointed out.
 */
enum steady_condition {
	STEADY_ARCHITECTURE,
	STEADY_COUNTED_BY,  /* a source's name */
	STEADY_CPU_PROFILE, /* steady_cpu_profile() unless set */
	STEADY_ARGUMENTS,
	STEADY_LIBC,	    /* found from the profile unless set */
	STEADY_RUNTIME,	    /* an interpreter and its version */
	STEADY_TERMINAL,    /* the standard streams that were a terminal */
	STEADY_ENVIRONMENT, /* the names of a command's variables */
	STEADY_COMPILER,    /* found from the profile unless set */
	STEADY_TIMING,	    /* of a stable command: STEADY_TIMING_FIXED or STEADY_TIMING_REAL */
	STEADY_ONLY,	    /* the function that steady_cost_only() narrowed it to */
	STEADY_SEED,	    /* in decimal */
	STEADY_SUITE,	    /* whose span it is */
	STEADY_MODEL,	    /* STEADY_MODEL_VERSION, if it has events of the models */
};

/* Changes with the reference CPU. The events of two different models are not judged. */
#define STEADY_MODEL_VERSION "1"
#define STEADY_TIMING_FIXED "fixed"
#define STEADY_TIMING_REAL "real"

/*
 * Copy the cost of the last interval of @set, which is stopped and holds "instructions". Its other
 * events and its profile are taken too.
 * Return: a cost to release with steady_cost_free(), or NULL for lack of memory.
 */
STEADY_API struct steady_cost *steady_cost_of(struct steady_set *set);
/* As above, for full counts that the translator made in this process. It has no profile. */
STEADY_API struct steady_cost *steady_cost_new(uint64_t instructions, uint64_t rep_iterations);
/* Read the JSON result of `stat` or `check`. Return: NULL if it is unreadable or malformed. */
STEADY_API struct steady_cost *steady_cost_load(const char *path, struct steady_error *error);
/* Return: @cost, which then takes one more steady_cost_free() to release. */
STEADY_API struct steady_cost *steady_cost_share(struct steady_cost *cost);
STEADY_API void steady_cost_free(struct steady_cost *cost);

/* Return: NULL if @cost was measured in full, else why not. */
STEADY_API const struct steady_error *steady_cost_error(const struct steady_cost *cost);
STEADY_API uint64_t steady_cost_instructions(const struct steady_cost *cost);
STEADY_API uint64_t steady_cost_rep_iterations(const struct steady_cost *cost);
/* Store the total of @event. Return: 0 only if it was counted in full, else -ENODATA. */
STEADY_API int steady_cost_count(const struct steady_cost *cost, const char *event,
				 uint64_t *value);
/* How often the work was done. It is 1 unless set; gates compare the cost of one iteration. */
STEADY_API uint64_t steady_cost_iterations(const struct steady_cost *cost);
STEADY_API int steady_cost_set_iterations(struct steady_cost *cost, uint64_t iterations);

/* Return: the profile, which belongs to @cost, or NULL. A cost that was read from a file has none.
 */
STEADY_API struct steady_profile *steady_cost_profile(struct steady_cost *cost);
/* Take over @profile in place of its own: a binding names its own functions and their calls. */
STEADY_API void steady_cost_set_profile(struct steady_cost *cost, struct steady_profile *profile);
/* Narrow @cost as steady_profile_only() does. If that fails, it is no longer measured. */
STEADY_API void steady_cost_only(struct steady_cost *cost, const char *function);
/*
 * Store the rows by function, as steady_profile_rows() does; none without a profile. In a name or
 * an object that is not UTF-8, each high byte is spelled \xNN, as in a baseline file.
 */
STEADY_API int steady_cost_functions(struct steady_cost *cost,
				     const struct steady_profile_row **rows, size_t *count);
/* Copy @rows, in any order, in place of the profile's: a binding names its own functions. */
STEADY_API int steady_cost_set_functions(struct steady_cost *cost,
					 const struct steady_profile_row *rows, size_t count);
/* Take a binding's @overhead, the cost of an empty block, out of the counts and the profile. */
STEADY_API void steady_cost_subtract(struct steady_cost *cost, struct steady_cost *overhead);

/* Copy @value; NULL means unknown. Return: 0 or a negative errno value. */
STEADY_API int steady_cost_set(struct steady_cost *cost, enum steady_condition condition,
			       const char *value);
STEADY_API const char *steady_cost_get(struct steady_cost *cost, enum steady_condition condition);

/* Return: @cost as a JSON object in the form of a baseline's entry, to free(), or NULL. */
STEADY_API char *steady_cost_json(struct steady_cost *cost);
/* Return: the key of @condition in JSON, or NULL past the last one. */
STEADY_API const char *steady_condition_key(enum steady_condition condition);

/* An event or a function, before and after. */
struct steady_change {
	const char *name;
	const char *object; /* a function's file, without its directory; NULL for an event */
	uint64_t before, after;
	bool before_is_bound; /* not among the functions stored, so it took at most @before */
	bool over_limit;      /* events only */
};

struct steady_comparison {
	bool passed;
	double limit;
	const struct steady_change *events;
	size_t event_count;
	const struct steady_change *functions; /* those that changed, greatest growth first */
	size_t function_count;
	const char *const *notes; /* sentences on what else differs, and on a large fall */
	size_t note_count;
};

/*
 * Compare two costs; @after passes if no event grew by more than @limit percent. For this, the
 * earlier "rep-iterations" are taken to be at least a hundredth of its instructions. This is the
 * short form of steady_judge(), in <steadycount/gate.h>.
 * Return: a result to release with steady_comparison_free() before either cost, or NULL if one was
 * not measured or the two are not comparable.
 */
STEADY_API struct steady_comparison *steady_compare(struct steady_cost *before,
						    struct steady_cost *after, double limit,
						    struct steady_error *error);
STEADY_API void steady_comparison_free(struct steady_comparison *comparison);

/* A baseline file. A handle is for one thread at a time; any number may share a file. */
struct steady_baselines;

/* A file that does not exist has no entries. Return: NULL if it is unreadable or malformed. */
STEADY_API struct steady_baselines *steady_baselines_open(const char *path,
							  struct steady_error *error);
/* Entries that were put and not saved are dropped. */
STEADY_API void steady_baselines_close(struct steady_baselines *baselines);

/*
 * Find the entry for @name under the key of @like, in the file as it is now.
 * Return: a cost to release, or NULL; the error's code is ENOENT if there is no such entry.
 */
STEADY_API struct steady_cost *steady_baselines_find(struct steady_baselines *baselines,
						     const char *name, struct steady_cost *like,
						     struct steady_error *error);

/*
 * Put copies an entry, and save merges all that were put into the file, atomically and under a
 * lock. Both return 0 or a negative errno value.
 */
STEADY_API int steady_baselines_put(struct steady_baselines *baselines, const char *name,
				    struct steady_cost *cost, struct steady_error *error);
STEADY_API int steady_baselines_save(struct steady_baselines *baselines,
				     struct steady_error *error);
/*
 * A save that has waited long for the lock fails with the cause "interrupted" if a signal arrives.
 * To decide that yourself, set @keep_waiting for the whole process, before any save. It is asked
 * often during such a wait, and is given the baseline file's path.
 */
STEADY_API void steady_baselines_on_wait(bool (*keep_waiting)(const char *path));

#ifdef __cplusplus
}
#endif
#endif
