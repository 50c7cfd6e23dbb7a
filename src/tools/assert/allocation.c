/* A block that must not allocate. */
#include <errno.h>

#include "base/error.h"
#include "tools/assert/verdict.h"
#include "tools/baseline/cost.h"
#include "tools/baseline/names.h"

#define ALLOCATIONS "allocations"
#define STACKS_SHOWN 5
#define CALLERS_SHOWN 4

/* Return: the call that left the user's code on the way to @frame. */
static const struct steady_frame *leaving_call(const struct steady_frame *frame)
{
	while (frame->caller &&
	       name_is_runtime(frame->caller->function->name, frame->caller->function->object))
		frame = frame->caller;
	return frame;
}

static void add_stack(struct steady_verdict *verdict, const struct steady_frame *call, size_t event)
{
	verdict_add(verdict, "  %s  ", digits(call->inclusive[event]).text);
	for (int i = 0; call && i <= CALLERS_SHOWN; i++, call = call->caller) {
		verdict_add(verdict, "%s", i ? " < " : "");
		verdict_add_name(verdict, call->function->name);
	}
	verdict_add(verdict, "\n");
}

static void add_stacks(struct steady_verdict *verdict, struct steady_profile *profile)
{
	ssize_t event = profile ? steady_profile_find_event(profile, ALLOCATIONS) : -ENOENT;
	const struct steady_frame *frame, *last = NULL;
	size_t shown = 0;

	for (size_t i = 0;
	     event >= 0 && shown < STACKS_SHOWN && (frame = steady_profile_frame(profile, i));
	     i++) {
		if (!frame->self[event] || leaving_call(frame) == last)
			continue;
		verdict_add(verdict, "%s", shown++ ? "" : "allocated by:\n");
		add_stack(verdict, last = leaving_call(frame), event);
	}
}

bool steady_expect_no_allocations(struct steady_verdict *verdict, struct steady_cost *cost)
{
	const struct event_count *count = cost_find(cost, ALLOCATIONS);
	struct steady_error why;

	if (!verdict_needs(verdict, cost))
		return false;
	if (!count || count->fault) {
		error_set(&why, ENODATA, "not-counted", "the count of allocations is %s",
			  count ? count->fault : "absent");
		return verdict_undecided(verdict, "could not measure", &why);
	}
	if (verdict_begin(verdict, count->value ? STEADY_FAILED : STEADY_PASSED))
		return true;
	verdict_add(verdict, "expected: no allocations\nactual:   %s\n", digits(count->value).text);
	add_stacks(verdict, steady_cost_profile(cost));
	return false;
}
