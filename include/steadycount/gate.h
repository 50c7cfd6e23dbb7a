/*
 * Gates: record costs or judge them, and name the culprits. The command, the assertions and the
 * Python binding all go through these calls. Link steadycount-test.
 */
#ifndef STEADYCOUNT_GATE_H
#define STEADYCOUNT_GATE_H

#include <steadycount/baseline.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The list of events to measure for a gate: those that it judges, and those that explain them. */
STEADY_API const char *steady_gate_events(void);

/* `steadycount check` sets this variable for a command whose spans it judges. */
#define STEADY_GATED_VARIABLE "STEADYCOUNT_GATED"

/* Suites */

/* Costs with names, such as the benchmarks of one program. */
struct steady_suite;

/* Each of these returns a suite to release with steady_suite_free(), or NULL. */
STEADY_API struct steady_suite *steady_suite_new(void);
/* The spans of @set, which is stopped, with the conditions of @whole, the cost of all of it. */
STEADY_API struct steady_suite *steady_suite_of_spans(struct steady_set *set,
						      struct steady_cost *whole);
/* Read a baseline file, or a result of `stat` or `check`. A cost with no name is called "". */
STEADY_API struct steady_suite *steady_suite_load(const char *path, struct steady_error *error);
STEADY_API void steady_suite_free(struct steady_suite *suite);

/* Take over @cost, even on failure. Return: 0 or a negative errno value. */
STEADY_API int steady_suite_add(struct steady_suite *suite, const char *name,
				struct steady_cost *cost);
STEADY_API size_t steady_suite_size(const struct steady_suite *suite);
STEADY_API const char *steady_suite_name(const struct steady_suite *suite, size_t index);
STEADY_API struct steady_cost *steady_suite_cost(const struct steady_suite *suite, size_t index);

/*
 * Noise. To learn how far its counts can move, a suite is measured again with the disturbances 1,
 * 2, 3 and so on, and each result is added in that order:
 *
 *	while (steady_suite_wants_run(suite))
 *		steady_suite_add_run(suite, measured_again);
 *	steady_suite_end_runs(suite, NULL);
 *
 * The end gives each cost its medians and their spread. A cost that moved too far to be judged is
 * then no longer measured. @obstacle, unless NULL, says why the runs could not all be made, as in
 * "the second run failed": the first run then stands, with its spread unknown.
 */
STEADY_API bool steady_suite_wants_run(const struct steady_suite *suite);
STEADY_API int steady_suite_add_run(struct steady_suite *suite, const struct steady_suite *repeat);
STEADY_API void steady_suite_end_runs(struct steady_suite *suite, const char *obstacle);

/* Rules */

struct steady_limit {
	const char *event;
	double percent; /* negative: the limit that the event would have by default */
};

/* Zero this, then set its size. NULL means the defaults. */
struct steady_rules {
	size_t size;
	double limit; /* in percent, with @has_limit; the default widens to cover any noise */
	const struct steady_limit *limits; /* further events to judge, or limits of their own */
	size_t limit_count;
	const char *how_to_update; /* such as "run with --update", for remedies */
	bool has_limit;
	bool update;	     /* record instead of judging */
	bool prune;	     /* with @update: delete a suite's entries that did not run */
	bool allow_new;	     /* a cost with nothing to compare with is new, and not undecided */
	bool explain_passes; /* compare functions even after a pass, which takes longer */
	bool reserved[3];
};

/* Judgements. The library owns these structs, and a later release may add fields. */

/* Worst first. */
enum steady_gate_outcome {
	STEADY_GATE_FAILED,
	STEADY_GATE_UNDECIDED,
	STEADY_GATE_PASSED,
	STEADY_GATE_RECORDED,
	STEADY_GATE_NEW,
	STEADY_GATE_NOT_RUN,
	STEADY_GATE_PRUNED,
};

/* The word used in JSON, such as "passed" or "not-run". */
STEADY_API const char *steady_gate_outcome_name(enum steady_gate_outcome outcome);

/* One event, for one iteration. A side that is absent is NaN. */
struct steady_event_change {
	const char *event;
	double before, after;
	double percent; /* infinite for a rise from 0 */
	double spread;	/* between the runs of either side, in percent */
	double limit;	/* as applied, if @judged */
	bool judged;
	bool moved;			  /* far enough to be worth showing, though not judged */
	enum steady_gate_outcome outcome; /* failed, undecided or passed */
};

/* A function whose own change explains a rise. */
struct steady_culprit {
	const char *name, *object;
	const char *event;
	double rise; /* that it explains, for one iteration */
	/*
	 * The words to follow its name, in pieces that end with NULL, such as "now calls ",
	 * "malloc", " 100,000 more times". The second piece and every other one after it name
	 * functions.
	 */
	const char *const *reason;
	const char *callee; /* that the reason begins with; NULL if that is about its own code */
	const char *const *path; /* its costliest chain of callers, outermost first, and itself */
	size_t depth;
};

struct steady_judgement {
	const char *name; /* may be "" */
	enum steady_gate_outcome outcome;
	bool kept;			  /* recorded, but the stored entry was as good and stays */
	const struct steady_error *error; /* why it is undecided, else NULL */
	struct steady_cost *before, *after; /* either may be NULL */
	const struct steady_event_change *const *events;
	size_t event_count;
	const struct steady_culprit *const *culprits; /* most to blame first */
	size_t culprit_count;
	const struct steady_change
		*functions; /* instructions that changed, greatest growth first */
	size_t function_count;
	/* Sentences. Any text of the user's in them stands within double quotes. */
	const char *const *notes;
	size_t note_count;
};

/*
 * Each of these returns a judgement to release with steady_judgement_free(), or NULL for lack of
 * memory. It keeps the costs alive until then.
 */
STEADY_API struct steady_judgement *steady_judge(const char *name, struct steady_cost *before,
						 struct steady_cost *after,
						 const struct steady_rules *rules);
/*
 * Judge @cost against the entry @name, or under @rules->update put it there, for
 * steady_baselines_save() to write. To record one name twice through one handle is an error.
 */
STEADY_API struct steady_judgement *steady_gate_cost(struct steady_baselines *baselines,
						     const char *name, struct steady_cost *cost,
						     const struct steady_rules *rules);
STEADY_API void steady_judgement_free(struct steady_judgement *judgement);

/*
 * Rebuild the call stacks of both sides in one form, for a flame graph of what grew. A baseline
 * keeps calls and not stacks, so what a function costs is shared among its callers in proportion.
 * Return: 0 with two profiles to release, or a negative errno value; -ENODATA without calls.
 */
STEADY_API int steady_judgement_profiles(const struct steady_judgement *judgement,
					 struct steady_profile **before,
					 struct steady_profile **after);

/* The judgements of a whole suite. */
struct steady_report {
	enum steady_gate_outcome outcome; /* failed, undecided, passed or recorded */
	const struct steady_error *error; /* why it is undecided, else NULL */
	const struct steady_judgement *const *judgements; /* worst first */
	size_t count;
};

/* As the two calls above, for suites. Each returns a report to release, or NULL. */
STEADY_API struct steady_report *steady_judge_suites(const struct steady_suite *before,
						     const struct steady_suite *after,
						     const struct steady_rules *rules);
/* Stored entries with the same STEADY_SUITE that did not run are listed, or pruned. */
STEADY_API struct steady_report *steady_gate_suite(struct steady_baselines *baselines,
						   const struct steady_suite *suite,
						   const struct steady_rules *rules);
STEADY_API void steady_report_free(struct steady_report *report);

/*
 * Before a run: find the @condition, such as the seed, that was recorded for @name under the key of
 * @like, or with a NULL @name for its suite. Return: a copy to free(), or NULL.
 */
STEADY_API char *steady_baselines_recall(struct steady_baselines *baselines, const char *name,
					 struct steady_cost *like, enum steady_condition condition);

#ifdef __cplusplus
}
#endif
#endif
