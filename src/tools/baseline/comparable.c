/* Whether two costs were measured alike, and hold the events that are to be judged. */
#include <errno.h>
#include <string.h>

#include "base/error.h"
#include "tools/baseline/judgement.h"

static bool has_fixed_cpu(const struct steady_cost *cost)
{
	const char *profile = cost->conditions[STEADY_CPU_PROFILE];

	return profile && !cost_is_host_profile(profile);
}

static bool has_same(struct judgement *judgement, enum steady_condition condition,
		     const char *remedy)
{
	const struct steady_cost *before = judgement->public.before,
				 *after = judgement->public.after;
	const char *old = before->conditions[condition], *now = after->conditions[condition];
	const char *unset = condition == STEADY_ONLY ? "the whole run" : NULL;

	/* A plain stat records no profile, and --stable alone moves a count by percents. */
	if (condition == STEADY_CPU_PROFILE && has_fixed_cpu(before) != has_fixed_cpu(after))
		unset = "not fixed";
	old = old ?: unset;
	now = now ?: unset;
	if (!old || !now || strcmp(old, now) == 0)
		return true;
	error_set(&judgement->error, ENODATA, "not-comparable",
		  "the counts are not comparable: the %s was %s, and is now %s",
		  condition_names[condition].noun, old, now);
	error_set_remedy(&judgement->error, "%s", remedy);
	judgement_refuse(judgement);
	return false;
}

static bool holds_named_events(struct judgement *judgement, const struct steady_cost *cost)
{
	for (size_t i = 0; i < judgement->rules.limit_count; i++) {
		const char *event = judgement->rules.limits[i].event;
		const struct event_count *count = cost_find(cost, event);
		bool earlier = cost != judgement->public.after;

		if (count && !count->fault)
			continue;
		error_set(&judgement->error, ENODATA, "not-counted", "the %scount of %s is %s",
			  earlier ? "earlier " : "", event, count ? count->fault : "absent");
		if (earlier)
			judgement_ask_to_record(judgement, "record it with that event");
		judgement_refuse(judgement);
		return false;
	}
	return true;
}

bool judge_named_events(struct judgement *judgement)
{
	return holds_named_events(judgement, judgement->public.after);
}

bool judge_comparable(struct judgement *judgement)
{
	static const char alike[] = "measure both with --stable, on one kind of machine";
	const struct steady_cost *before = judgement->public.before,
				 *after = judgement->public.after;
	const struct steady_error *why = steady_cost_error(before) ?: steady_cost_error(after);

	if (why) {
		judgement->error = *why;
		judgement_refuse(judgement);
		return false;
	}
	return has_same(judgement, STEADY_ARCHITECTURE, alike) &&
	       has_same(judgement, STEADY_COUNTED_BY, alike) &&
	       has_same(judgement, STEADY_CPU_PROFILE, alike) &&
	       has_same(judgement, STEADY_TIMING, "give --real-timing to both, or to neither") &&
	       has_same(judgement, STEADY_ONLY, "give the same --only to both") &&
	       judge_named_events(judgement) && holds_named_events(judgement, before);
}
