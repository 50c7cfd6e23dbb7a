/* Splitting the time of a call by cause: the median call of a group, or one slow call. */
#ifndef TOOLS_CORES_ACCOUNT_H
#define TOOLS_CORES_ACCOUNT_H

#include "tools/cores/summary.h"

#include <math.h>

#define LEAST_RATIO 1.1 /* between two figures that count as different */

/* The account of the median of some calls. Times are in nanoseconds; what is not known is NAN. */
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

struct miss_event {
	const char *name;
	double most_ns; /* that one miss is likely to cost */
};

extern const struct miss_event miss_events[]; /* ends with a NULL name */

/* The steps of an account, in order. Begin with the time off the CPU, unless @group is empty. */
void account_open(const struct result *result, struct account *account, struct core *core,
		  struct steady_calls *group);
/* Add time in faults, in the kernel or halted. @faultless is of warm calls with none, or NULL. */
void account_on_cpu(const struct result *result, struct account *account,
		    const struct account *faultless);
/* Fill in the base, and the parts that rest on comparing @account with its reference. */
void account_compare(const struct result *result, struct account *account);
/* Put the causes into words, in @findings. Return: how many there are. */
size_t account_conclude(struct result *result, struct account *account,
			struct steady_finding *findings);

/* Fill in the slowest calls. @accounts has CALL_PHASES concluded accounts for each core. */
void explain_slowest(struct result *result, const struct account *accounts);

/* Whether @ns is enough of a typical call to be named. */
bool account_matters(const struct account *account, double ns);
/* Return: the page faults of a typical call, or 0 if they are not known. */
double account_faults(const struct account *account);
/* As group_event(), for the account's calls. */
double account_event(const struct result *result, const struct account *account, const char *name);

static inline bool is_warm(const struct account *account)
{
	return account->phase == STEADY_PHASE_WARM;
}

/* As fmin() and fmax(), which would bring in libm: NAN stands for no limit. */
static inline double lesser(double a, double b)
{
	return a < b || isnan(b) ? a : b;
}

static inline double greater(double a, double b)
{
	return a > b || isnan(b) ? a : b;
}

static inline double figure_ratio(uint64_t a, uint64_t b)
{
	return known(a) && known(b) && b ? (double)a / (double)b : NAN;
}

#endif
