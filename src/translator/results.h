/* Reading what the instruments have counted, once the work is over. This may use libc. */
#ifndef TRANSLATOR_RESULTS_H
#define TRANSLATOR_RESULTS_H

#include "translator/engine/sites.h"
#include "translator/instruments/spans.h"
#include "translator/instruments/tree.h"

struct translator_profile {
	const struct tree *tree;
	const struct sites *sites;
	const struct ledger *ledger;		 /* NULL for a region */
	const struct spans *spans;		 /* NULL for a region */
	uint64_t counts[TRANSLATOR_EVENT_COUNT]; /* the counters' totals, which are always whole */
};

/* Add the cycles that the instructions of @counts take to issue, after @earlier others. */
void results_add_issue(uint64_t *counts, uint64_t earlier);
/* Complete @result, which has the counters' totals, and keep those in @profile. */
void results_add_totals(struct translator_profile *profile, struct translator_result *result);
/* Return: the first @count spans, to release with free(), or NULL for lack of memory. */
struct translator_span *span_results(const struct translator_profile *profile, size_t count);

#endif
