/* A block against a number, or against another block. */
#include <errno.h>
#include <inttypes.h>

#include "base/error.h"
#include "tools/assert/verdict.h"

bool steady_expect_at_most(struct steady_verdict *verdict, struct steady_cost *cost,
			   uint64_t instructions)
{
	uint64_t actual = steady_cost_instructions(cost);
	struct steady_error why;

	if (!verdict_needs(verdict, cost))
		return false;
	/* A budget that was worked out by subtraction may have wrapped, and would pass anything. */
	if (instructions > INT64_MAX) {
		error_set(&why, EINVAL, "bad-argument", "the budget is negative: %" PRId64,
			  (int64_t)instructions);
		return verdict_undecided(verdict, "cannot judge the cost", &why);
	}
	if (verdict_begin(verdict, actual <= instructions ? STEADY_PASSED : STEADY_FAILED))
		return true;
	verdict_add(verdict, "expected: at most %s instructions\n", digits(instructions).text);
	verdict_add(verdict, "actual:   %s instructions, %s over\n", digits(actual).text,
		    digits(actual - instructions).text);
	verdict_add_source(verdict, cost);
	verdict_add_profile(verdict, cost, "costliest functions");
	return false;
}

bool steady_expect_cheaper(struct steady_verdict *verdict, struct steady_cost *cheaper,
			   struct steady_cost *dearer)
{
	uint64_t first = steady_cost_instructions(cheaper),
		 second = steady_cost_instructions(dearer);

	if (!verdict_needs(verdict, cheaper) || !verdict_needs(verdict, dearer))
		return false;
	if (verdict_begin(verdict, first < second ? STEADY_PASSED : STEADY_FAILED))
		return true;
	verdict_add(verdict, "expected: fewer instructions than the second block's %s\n",
		    digits(second).text);
	verdict_add(verdict, "actual:   %s instructions\n", digits(first).text);
	verdict_add_source(verdict, cheaper);
	verdict_add_profile(verdict, cheaper, "costliest functions of the first block");
	return false;
}
