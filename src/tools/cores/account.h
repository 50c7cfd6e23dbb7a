/* Splitting the time of a typical call among its causes. */
#ifndef TOOLS_CORES_ACCOUNT_H
#define TOOLS_CORES_ACCOUNT_H

#include "tools/cores/summary.h"

/* The account of one phase on one core. Times are in nanoseconds; what is not known is NAN. */
struct account {
	struct core *core;
	enum steady_phase phase;
	struct steady_calls *calls;
	struct spread on_cpu;
	double typical;
	double not_running, kernel; /* parts of the time on the CPU, as counters show them */
	double running;		    /* the rest: spent in the function's own code */
	double ghz;
	/* The warm calls on this core, or else the fastest core. It may be this account itself. */
	const struct account *reference;
	double gap; /* running time beyond the reference's that no cause has claimed */
	double parts[CAUSE_COUNT];
	double flush_ns;	/* what flushed caches add to a warm call */
	double misses_ns;	/* the most that the extra misses that were counted could cost */
	double frequency_ratio; /* to the reference's */
	const struct idle_state *idle_state;
};

/*
 * Summarise and explain @result, which is complete unless @status is negative.
 * Return: it; or NULL, having released it.
 */
struct steady_cores *account_finish(struct result *result, int status, struct steady_error *error);

#endif
