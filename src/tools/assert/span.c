/* Under `steadycount check`, a baseline assertion only names a span, which the check judges. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/lock.h"
#include "tools/assert/verdict.h"
#include "tools/baseline/baselines.h"
#include "tools/baseline/cost.h"

#define LONGEST_NAME 1000 /* in bytes; the rest of a span's name is for the limit */
#define HIGHEST_LIMIT 1e9

bool steady_spans_are_gated(void)
{
	return getenv(STEADY_GATED_VARIABLE) && steady_outer_run();
}

static int check_arguments(const char *name, double limit, struct steady_error *error)
{
	if (!isfinite(limit) || limit < 0)
		return error_set(error, EINVAL, "bad-limit",
				 "the limit must be a percentage of 0 or more, not %g", limit);
	if (name && strlen(name) > LONGEST_NAME)
		return error_set(error, EINVAL, "bad-name",
				 "a baseline's name may have up to %d bytes", LONGEST_NAME);
	return baselines_check_name(name, error);
}

/* Spans of one name add up, so a rise in the cheaper of two assertions would be hidden. */
static const char *claim_span(const char *name, double limit, struct steady_error *error)
{
	static json_t *spans;
	char span[LONGEST_NAME + 32];
	int length = snprintf(span, sizeof(span), "%s%c", name, ASSERTION_MARK);

	spans = spans ?: json_object();
	if (json_object_get(spans, name)) {
		error_set(error, EEXIST, "duplicate-name",
			  "the name \"%s\" was already used in this run", name);
		error_set_remedy(error, "give each assertion a name of its own");
		return NULL;
	}
	if (limit != STEADY_DEFAULT_LIMIT)
		snprintf(span + length, sizeof(span) - length, "%lld",
			 llround(fmin(limit, HIGHEST_LIMIT) * ASSERTION_LIMIT_SCALE));
	if (!json_add_text(spans, name, span))
		error_no_memory(error);
	return json_text_in(spans, name);
}

const char *steady_expect_span(struct steady_verdict *verdict, const char *name, double limit)
{
	const char *span = NULL;
	struct steady_error why;

	library_lock();
	if (check_arguments(name, limit, &why) == 0)
		span = claim_span(name, limit, &why);
	library_unlock();
	if (span)
		verdict_begin(verdict, STEADY_PASSED);
	else
		verdict_undecided(verdict, "cannot gate the block", &why);
	return span;
}
