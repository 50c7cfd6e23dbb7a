/* The totals of a run's spans. */
#include "translator/results.h"

#include <stdlib.h>
#include <string.h>

static const struct translator_gap left_open = {
	"span-left-open", "the span was begun and never ended",
	"end it with STEADY_END(), on the thread that began it"
};

static const struct translator_gap overlapping = {
	"spans-overlap",
	"another thread had a span open at the same time, and each counted the other's work",
	"run the benchmarks one at a time"
};

static const struct translator_gap failed = {
	"benchmark-failed", "the benchmark gave up, or reported an error, once its loop had begun",
	"mend it, or leave it out with --benchmark_filter=-NAME"
};

static const struct translator_gap refused = {
	"too-many-spans",
	"a span's name was unreadable or over 1,023 bytes, or there were over 65,535 names, or "
	"over 256 spans open at once",
	"use fewer spans, with shorter names"
};

/* What the instruments count is in the tree, whose roots say which spans were running. */
static void add_instruments(const struct translator_profile *profile, struct translator_span *all)
{
	const struct tree *tree = profile->tree;
	const struct span_set *sets = profile->spans->sets;

	for (uint32_t number = 1; number <= tree_node_count(tree); number++) {
		const struct node *node = tree_node_numbered(tree, number);

		for (uint32_t set = tree_node(tree, node->root)->to; set; set = sets[set].outer)
			for (int event = TRANSLATOR_EVENT_COUNT; event < TRANSLATOR_ALL_EVENTS;
			     event++)
				all[sets[set].span - 1].counts[event] +=
					tree_column(tree, node, event);
	}
}

struct translator_span *span_results(const struct translator_profile *profile, size_t count)
{
	const struct spans *spans = profile->spans;
	struct translator_span *all = calloc(count, sizeof(*all));

	for (size_t i = 0; all && i < count; i++) {
		const struct span *span = &spans->all[i + 1];

		all[i].name = &spans->text[span->name];
		all[i].iterations = span->iterations;
		all[i].absence = spans->refused ? &refused : span->failed ? &failed : NULL;
		all[i].excess = span->overlapped ? &overlapping : NULL;
		memcpy(all[i].counts, span->counts, sizeof(span->counts));
		results_add_issue(all[i].counts, 0);
	}
	for (size_t i = 0; all && i < spans->open_count; i++)
		if (spans->open[i].span - 1 < count)
			all[spans->open[i].span - 1].absence = &left_open;
	if (all && profile->tree && profile->tree->events >> TRANSLATOR_EVENT_COUNT &&
	    count == spans->count)
		add_instruments(profile, all);
	return all;
}
