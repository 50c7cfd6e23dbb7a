/*
 * Performance assertions for plain C, cmocka, GoogleTest and Catch2. Include this after the test
 * framework's header, and link steadycount-test. Each block runs once, on the calling thread.
 */
#ifndef STEADYCOUNT_TEST_H
#define STEADYCOUNT_TEST_H

/* GCC and Clang have variadic macros in C89 too, but -pedantic objects to them outside the system.
 */
#if !defined(__cplusplus) && (!defined(__STDC_VERSION__) || __STDC_VERSION__ < 199901L)
#pragma GCC system_header
#endif

#include <stdio.h>
#include <stdlib.h>
#include <steadycount/gate.h>
#include <steadycount/span.h>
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
/* @cost holds "allocations". */
STEADY_API bool steady_expect_no_allocations(struct steady_verdict *verdict,
					     struct steady_cost *cost);
/* @sizes rise, are at least three, and span a factor of four or more. */
STEADY_API bool steady_expect_growth(struct steady_verdict *verdict, enum steady_order order,
				     const size_t *sizes, struct steady_cost *const *costs,
				     size_t count);
/* @how_to_update, such as "run with --update", is offered where recording would help. */
STEADY_API bool steady_expect_baseline(struct steady_verdict *verdict,
				       struct steady_baselines *baselines, const char *name,
				       struct steady_cost *cost, double limit,
				       const char *how_to_update);
/* The same under any @rules, as steady_gate_cost() does. What it records is still to be saved. */
STEADY_API bool steady_expect_gate(struct steady_verdict *verdict,
				   struct steady_baselines *baselines, const char *name,
				   struct steady_cost *cost, const struct steady_rules *rules);
/* Compare with the file at @path, or record there when the environment has STEADYCOUNT_UPDATE=1. */
STEADY_API bool steady_expect_baseline_file(struct steady_verdict *verdict, const char *path,
					    const char *name, struct steady_cost *cost,
					    double limit);
/* Return: 1 if STEADYCOUNT_UPDATE asks to record, 0 if not, or -EINVAL if it is unclear. */
STEADY_API int steady_update_requested(struct steady_error *error);

/* Whether this program is running under a `steadycount check` that judges its spans. */
STEADY_API bool steady_spans_are_gated(void);
/*
 * Leave the baseline @name to that check. @verdict passes unless the name or @limit cannot be used.
 * Return: the name to give STEADY_BEGIN(), which lasts as long as the process; else NULL.
 */
STEADY_API const char *steady_expect_span(struct steady_verdict *verdict, const char *name,
					  double limit);

/* A set that is ready to measure one block, or why there is none. */
struct steady_meter {
	struct steady_set *set;
	void *held; /* private */
	struct steady_error error;
};

/* Open a profiled set on the translator (or STEADYCOUNT_SOURCE), bind calls and settle the heap. */
STEADY_API void steady_meter_open(struct steady_meter *meter);
/* The same with call stacks, for @events, which begin with STEADY_COST_EVENTS. NULL: no set. */
STEADY_API void steady_meter_open_events(struct steady_meter *meter, const char *events);
/* Return: how far to lower the caller's stack, to give it the same place in a page each time. */
STEADY_API size_t steady_meter_padding(void);
/*
 * Under steadycount, a cost takes in every thread and child of the command. Elsewhere, it is not
 * measured if the block waited while one of those that it leaves out was working.
 * Return: the cost of the block, as steady_cost_of() does.
 */
STEADY_API struct steady_cost *steady_meter_cost(struct steady_meter *meter);
STEADY_API void steady_meter_close(struct steady_meter *meter);

static __inline__ void steady_cost_cleanup(struct steady_cost **cost)
{
	steady_cost_free(*cost);
}

/* The costs of STEADY_ASSERT_GROWTH(). */
struct steady_series {
	struct steady_cost **costs;
	size_t count;
};

static __inline__ void steady_series_cleanup(struct steady_series *series)
{
	while (series->count)
		steady_cost_free(series->costs[--series->count]);
}

/* Return: STEADYCOUNT_BASELINE from the environment, or else @otherwise. */
static __inline__ const char *steady_baseline_path(const char *otherwise)
{
	const char *path = getenv("STEADYCOUNT_BASELINE");

	return path && *path ? path : otherwise;
}

#ifdef __cplusplus
}
#endif

#ifndef STEADY_BASELINE_FILE
#define STEADY_BASELINE_FILE "steadycount-baseline.json"
#endif

/* To report to another framework, define both of these before including this header. */
#if defined(STEADY_FAIL)
#elif defined(GTEST_FAIL)
#define STEADY_FAIL(message) GTEST_FAIL() << (message)
#define STEADY_PASS() GTEST_SUCCEED()
#elif defined(INTERNAL_CATCH_MSG) && defined(CATCH_FAIL)
#define STEADY_FAIL(message) CATCH_FAIL(message)
#define STEADY_PASS() CATCH_SUCCEED()
#elif defined(INTERNAL_CATCH_MSG)
#define STEADY_FAIL(message) FAIL(message)
#define STEADY_PASS() SUCCEED()
#elif defined(cmocka_unit_test)
#define STEADY_FAIL(message) _assert_true(0, message, __FILE__, __LINE__)
#define STEADY_PASS() (void)0
#else
#define STEADY_FAIL(message)                                                          \
	(fprintf(stderr, "%s:%d: assertion failed\n%s", __FILE__, __LINE__, message), \
	 exit(EXIT_FAILURE))
#define STEADY_PASS() (void)0
#endif

/* Make the compiler compute @value, a number or a pointer, here. */
#define STEADY_KEEP(value) __asm__ __volatile__("" : : "g"(value) : "memory")

/* Run the block, and assign to @cost a struct steady_cost * to release with steady_cost_free(). */
#define STEADY_MEASURE(cost, ...) \
	STEADY_MEASURE_(steady_meter_open(&steady_meter_), , , cost, __VA_ARGS__)
/* The same with call stacks and a list of @events, as steady_meter_open_events() takes. */
#define STEADY_MEASURE_EVENTS(events, cost, ...) \
	STEADY_MEASURE_(steady_meter_open_events(&steady_meter_, events), , , cost, __VA_ARGS__)
/* clang-format off */
#define STEADY_MEASURE_(open, begin, end, cost, ...)                                               \
	do {                                                                                       \
		struct steady_meter steady_meter_ __attribute__((cleanup(steady_meter_close)));    \
		_Pragma("GCC diagnostic push")                                                     \
		_Pragma("GCC diagnostic ignored \"-Wvla\"")                                        \
		__extension__ char steady_padding_[steady_meter_padding()];                        \
		_Pragma("GCC diagnostic pop")                                                      \
		open;                                                                              \
		STEADY_KEEP(steady_padding_);                                                      \
		begin                                                                              \
		steady_start(steady_meter_.set);                                                   \
		do {                                                                               \
			__VA_ARGS__;                                                               \
		} while (0);                                                                       \
		steady_stop(steady_meter_.set);                                                    \
		end                                                                                \
		STEADY_KEEP(steady_padding_);                                                      \
		(cost) = steady_meter_cost(&steady_meter_);                                        \
	} while (0)
/* clang-format on */

/* The block takes at most @instructions. */
#define STEADY_ASSERT_AT_MOST(instructions, ...)                                     \
	STEADY_JUDGE_({                                                              \
		STEADY_COST_(steady_cost_);                                          \
		STEADY_MEASURE(steady_cost_, __VA_ARGS__);                           \
		steady_expect_at_most(&steady_verdict_, steady_cost_, instructions); \
	})

/* The block calls neither malloc() nor any other allocator. */
#define STEADY_ASSERT_NO_ALLOCATIONS(...)                                              \
	STEADY_JUDGE_({                                                                \
		STEADY_COST_(steady_cost_);                                            \
		STEADY_MEASURE_EVENTS(STEADY_COST_EVENTS ",allocations", steady_cost_, \
				      __VA_ARGS__);                                    \
		steady_expect_no_allocations(&steady_verdict_, steady_cost_);          \
	})

/* The block @cheaper takes fewer instructions than the second block. */
#define STEADY_ASSERT_CHEAPER(cheaper, ...)                                             \
	STEADY_JUDGE_({                                                                 \
		STEADY_COST_(steady_first_);                                            \
		STEADY_COST_(steady_second_);                                           \
		STEADY_MEASURE(steady_first_, cheaper);                                 \
		STEADY_MEASURE(steady_second_, __VA_ARGS__);                            \
		steady_expect_cheaper(&steady_verdict_, steady_first_, steady_second_); \
	})

/*
 * The block's cost grows no faster than @order. For each of @sizes, a list in brackets such as
 * (100, 200, 400), @n is declared, @setup runs uncounted, and the block is measured.
 */
#define STEADY_ASSERT_GROWTH(order, n, sizes, setup, ...)                                       \
	STEADY_JUDGE_({                                                                         \
		const size_t steady_sizes_[] = { STEADY_UNWRAP_ sizes };                        \
		struct steady_cost *steady_costs_[sizeof(steady_sizes_) / sizeof(size_t)];      \
		struct steady_series steady_series_                                             \
			__attribute__((cleanup(steady_series_cleanup))) = { steady_costs_, 0 }; \
		for (; steady_series_.count < sizeof(steady_sizes_) / sizeof(size_t);           \
		     steady_series_.count++) {                                                  \
			const size_t n __attribute__((unused)) =                                \
				steady_sizes_[steady_series_.count];                            \
			setup;                                                                  \
			STEADY_MEASURE(steady_costs_[steady_series_.count], __VA_ARGS__);       \
		}                                                                               \
		steady_expect_growth(&steady_verdict_, order, steady_sizes_, steady_costs_,     \
				     steady_series_.count);                                     \
	})

/* The block takes at most 1% more, or @percent more, than the baseline @name. */
#define STEADY_ASSERT_BASELINE(name, ...) \
	STEADY_ASSERT_BASELINE_WITHIN(name, STEADY_DEFAULT_LIMIT, __VA_ARGS__)
/* clang-format off */
#define STEADY_ASSERT_BASELINE_WITHIN(name, percent, ...)                                          \
	STEADY_JUDGE_({                                                                            \
		STEADY_COST_(steady_cost_);                                                        \
		const bool steady_gated_ = steady_spans_are_gated();                               \
		const char *steady_span_ =                                                         \
			steady_gated_ ? steady_expect_span(&steady_verdict_, name, percent) : NULL;\
		STEADY_MEASURE_(                                                                   \
			steady_meter_open_events(&steady_meter_,                                   \
						 steady_gated_ ? NULL : steady_gate_events()),     \
			if (steady_span_) { STEADY_RESET_MODELS(); STEADY_BEGIN(steady_span_); },  \
			if (steady_span_) { STEADY_END(); },                                       \
			steady_cost_, __VA_ARGS__);                                                \
		if (!steady_gated_)                                                                \
			steady_expect_baseline_file(&steady_verdict_,                              \
						    steady_baseline_path(STEADY_BASELINE_FILE),    \
						    name, steady_cost_, percent);                  \
	})
/* clang-format on */

/* Names that end in an underscore are private. Costs are released before a framework jumps away. */
#define STEADY_UNWRAP_(...) __VA_ARGS__
#define STEADY_COST_(name) \
	struct steady_cost *name __attribute__((cleanup(steady_cost_cleanup))) = NULL
#define STEADY_JUDGE_(...)                                      \
	do {                                                    \
		struct steady_verdict steady_verdict_;          \
		__VA_ARGS__                                     \
		if (steady_verdict_.outcome != STEADY_PASSED) { \
			STEADY_FAIL(steady_verdict_.message);   \
		} else {                                        \
			fputs(steady_verdict_.message, stderr); \
			STEADY_PASS();                          \
		}                                               \
	} while (0)

#endif
