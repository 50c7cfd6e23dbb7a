/*
 * Performance assertions for plain C, cmocka, GoogleTest and Catch2. Include this after the test
 * framework's header, and link steadycount-test. Each block runs once, on the calling thread.
 */
#ifndef STEADYCOUNT_TEST_H
#define STEADYCOUNT_TEST_H

#include <stdio.h>
#include <stdlib.h>
#include <steadycount/baseline.h>
#include <steadycount/stable.h>

#ifdef __cplusplus
extern "C" {
#endif

enum steady_outcome {
	STEADY_PASSED,
	STEADY_FAILED,
	STEADY_UNDECIDED, /* no full count, no baseline or a bad argument: this never passes */
};

struct steady_verdict {
	enum steady_outcome outcome;
	char message[4096]; /* expected, actual, source and functions; after a pass, any notes */
};

enum steady_order {
	STEADY_O_1,
	STEADY_O_LOG_N,
	STEADY_O_N,
	STEADY_O_N_LOG_N,
	STEADY_O_N_SQUARED,
};

/* Return: the order spelled as "O(n log n)", "n^2" or the like, or a negative errno value. */
STEADY_API int steady_order_parse(const char *text);

/* The judgements behind the macros. Each fills in @verdict, and returns whether it passed. */
STEADY_API bool steady_expect_at_most(struct steady_verdict *verdict, struct steady_cost *cost,
				      uint64_t instructions);
STEADY_API bool steady_expect_cheaper(struct steady_verdict *verdict, struct steady_cost *cheaper,
				      struct steady_cost *dearer);
/* @sizes rise, are at least three, and span a factor of four or more. */
STEADY_API bool steady_expect_growth(struct steady_verdict *verdict, enum steady_order order,
				     const size_t *sizes, struct steady_cost *const *costs,
				     size_t count);
/* @how_to_update, such as "run with --update", is offered where recording would help. */
STEADY_API bool steady_expect_baseline(struct steady_verdict *verdict,
				       struct steady_baselines *baselines, const char *name,
				       struct steady_cost *cost, double limit,
				       const char *how_to_update);
/* As above, but record the cost instead when the environment has STEADYCOUNT_UPDATE=1. */
STEADY_API bool steady_expect_baseline_file(struct steady_verdict *verdict, const char *path,
					    const char *name, struct steady_cost *cost,
					    double limit);

/* A set that is ready to measure one block, or why there is none. */
struct steady_meter {
	struct steady_set *set;
	struct steady_error error;
};

/* Open the set on the translator (or STEADYCOUNT_SOURCE), profiled, after steady_bind_now(). */
STEADY_API void steady_meter_open(struct steady_meter *meter);
/* Return: the cost of the block, as steady_cost_of() does. */
STEADY_API struct steady_cost *steady_meter_cost(struct steady_meter *meter);
STEADY_API void steady_meter_close(struct steady_meter *meter);

static inline void steady_cost_cleanup(struct steady_cost **cost)
{
	steady_cost_free(*cost);
}

#ifdef __cplusplus
}
#endif
#endif
