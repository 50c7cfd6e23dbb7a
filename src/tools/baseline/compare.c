/* The short form of a judgement. */
#include <math.h>

#include "base/error.h"
#include "tools/baseline/cost.h"

struct owned_comparison {
	struct steady_comparison public;
	struct steady_judgement *judgement;
	struct steady_change events[];
};

static void copy_events(struct owned_comparison *comparison)
{
	const struct steady_judgement *judgement = comparison->judgement;

	for (size_t i = 0; i < judgement->event_count; i++) {
		const struct steady_event_change *event = judgement->events[i];

		if (event->judged)
			comparison->events[comparison->public.event_count++] =
				(struct steady_change){
					.name = event->event,
					.before = llround(event->before),
					.after = llround(event->after),
					.over_limit = event->outcome == STEADY_GATE_FAILED,
				};
	}
}

struct steady_comparison *steady_compare(struct steady_cost *before, struct steady_cost *after,
					 double limit, struct steady_error *error)
{
	const struct steady_rules rules = { sizeof(rules), limit, .has_limit = true,
					    .explain_passes = true };
	struct steady_judgement *judgement = steady_judge("", before, after, &rules);
	struct owned_comparison *comparison = NULL;

	if (judgement && judgement->error && error)
		*error = *judgement->error;
	else if (judgement && !judgement->error)
		comparison = malloc(sizeof(*comparison) +
				    judgement->event_count * sizeof(*comparison->events));
	if (!comparison) {
		if (!judgement || !judgement->error)
			error_no_memory(error);
		steady_judgement_free(judgement);
		return NULL;
	}
	comparison->judgement = judgement;
	comparison->public = (struct steady_comparison){
		.passed = judgement->outcome == STEADY_GATE_PASSED,
		.limit = limit,
		.events = comparison->events,
		.functions = judgement->functions,
		.function_count = judgement->function_count,
		.notes = judgement->notes,
		.note_count = judgement->note_count,
	};
	copy_events(comparison);
	return &comparison->public;
}

void steady_comparison_free(struct steady_comparison *public)
{
	struct owned_comparison *comparison = (struct owned_comparison *)public;

	if (comparison)
		steady_judgement_free(comparison->judgement);
	free(comparison);
}
