/* The gate of a whole suite: against a baseline file, or against another suite. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/options.h"
#include "tools/baseline/baselines.h"
#include "tools/baseline/entry.h"
#include "tools/baseline/gate.h"
#include "tools/baseline/suite.h"

struct report {
	struct steady_report public;
	struct steady_rules rules;
	struct steady_error error;
	ARRAY(struct steady_judgement *) judgements;
	bool out_of_memory;
};

static struct report *begin(const struct steady_rules *rules)
{
	struct report *report = calloc(1, sizeof(*report));

	if (report) {
		options_copy(&report->rules, sizeof(*rules), rules, "steady_rules", &report->error);
		report->rules.size = sizeof(*rules);
	}
	return report;
}

static void add(struct report *report, struct steady_judgement *judgement)
{
	if (!judgement || !array_append(&report->judgements, judgement)) {
		steady_judgement_free(judgement);
		report->out_of_memory = true;
	}
}

/* Return: the rise in percent of the event that failed, or else of instructions. */
static double severity(const struct steady_judgement *judgement)
{
	double percent = judgement->event_count ? judgement->events[0]->percent : NAN;

	for (size_t i = judgement->event_count; i--;) {
		if (judgement->events[i]->outcome == STEADY_GATE_FAILED)
			percent = judgement->events[i]->percent;
	}
	return isnan(percent) ? -INFINITY : percent;
}

static int worst_first(const void *left, const void *right)
{
	const struct steady_judgement *a = *(struct steady_judgement *const *)left;
	const struct steady_judgement *b = *(struct steady_judgement *const *)right;

	return COMPARE(a->outcome, b->outcome) ?: COMPARE(severity(b), severity(a)) ?: strcmp(a->name, b->name);
}

static struct steady_report *end(struct report *report)
{
	struct steady_report *public = &report->public;
	const struct steady_judgement *worst;

	if (report->out_of_memory) {
		steady_report_free(public);
		return NULL;
	}
	array_sort(&report->judgements, worst_first);
	public->judgements = (const struct steady_judgement *const *)report->judgements.items;
	public->count = report->judgements.count;
	worst = public->count ? public->judgements[0] : NULL;
	if (!report->error.code && (!worst || worst->outcome > STEADY_GATE_NEW))
		error_set(&report->error, ENODATA, "not-comparable", "there is no cost to judge");
	if (report->error.code || !worst) {
		public->outcome = STEADY_GATE_UNDECIDED;
		public->error = &report->error;
	} else {
		public->outcome =
			worst->outcome == STEADY_GATE_NEW ? STEADY_GATE_PASSED : worst->outcome;
		public->error = worst->error;
	}
	return public;
}

void steady_report_free(struct steady_report *public)
{
	struct report *report = (struct report *)public;

	if (!report)
		return;
	for (size_t i = 0; i < report->judgements.count; i++)
		steady_judgement_free(report->judgements.items[i]);
	free(report->judgements.items);
	free(report);
}

static void add_unrun_entries(struct report *report, struct steady_baselines *baselines,
			      const struct steady_suite *suite, struct steady_cost *like)
{
	const json_t *entries = json_object_get(baselines->document.root, "entries");
	bool prune = report->rules.update && report->rules.prune;

	for (size_t i = 0; i < json_array_size(entries); i++) {
		json_t *entry = json_array_get(entries, i);
		const char *name = json_text_in(entry, "name");
		struct steady_cost *stored;

		if (!entry_is_like(entry, like) || suite_find(suite, name))
			continue;
		stored = cost_from_entry(entry, baselines->path, NULL) ?: cost_empty();
		add(report, gate_one_side(name, stored, NULL, &report->rules,
					  prune ? STEADY_GATE_PRUNED : STEADY_GATE_NOT_RUN));
		steady_cost_free(stored);
		report->out_of_memory |= prune && json_array_append(baselines->dropped, entry) < 0;
	}
}

struct steady_report *steady_gate_suite(struct steady_baselines *baselines,
					const struct steady_suite *suite,
					const struct steady_rules *rules)
{
	struct steady_cost *like = NULL;
	struct report *report = begin(rules);

	if (!report)
		return NULL;
	for (size_t i = 0; !report->error.code && i < steady_suite_size(suite); i++) {
		struct steady_cost *cost = steady_suite_cost(suite, i);

		add(report,
		    steady_gate_cost(baselines, steady_suite_name(suite, i), cost, &report->rules));
		if (cost->measured && steady_cost_get(cost, STEADY_SUITE))
			like = cost;
	}
	if (like)
		add_unrun_entries(report, baselines, suite, like);
	return end(report);
}

static bool have_same(struct steady_cost *a, struct steady_cost *b, enum steady_condition condition)
{
	return strcmp(steady_cost_get(a, condition) ?: "", steady_cost_get(b, condition) ?: "") ==
	       0;
}

static bool have_one_key(struct steady_cost *a, struct steady_cost *b)
{
	bool same = have_same(a, b, STEADY_SUITE) &&
		    (have_same(a, b, STEADY_TIMING) || !cost_ran_stable(a) || !cost_ran_stable(b));

	for (int i = 0; i < MACHINE_KEY_COUNT; i++)
		same &= have_same(a, b, i);
	return same;
}

/* Return: the index in @before of what @after holds at @index, or -1. */
static ssize_t counterpart(const struct steady_suite *before, const struct steady_suite *after,
			   size_t index)
{
	const struct named_cost *later = &after->costs.items[index];
	const json_t *same_name = suite_find(before, later->name);

	if (before->costs.count == 1 && after->costs.count == 1 &&
	    (!*later->name || !*before->costs.items[0].name ||
	     (before->is_one_result && after->is_one_result)))
		return 0;
	if (json_array_size(same_name) == 1 && json_array_size(suite_find(after, later->name)) == 1)
		return json_integer_value(json_array_get(same_name, 0));
	for (size_t i = 0; i < json_array_size(same_name); i++) {
		size_t candidate = json_integer_value(json_array_get(same_name, i));

		if (have_one_key(before->costs.items[candidate].cost, later->cost))
			return (ssize_t)candidate;
	}
	return -1;
}

static void pair_up(struct report *report, const struct steady_suite *before,
		    const struct steady_suite *after, bool *paired)
{
	bool any = false;

	for (size_t i = 0; i < after->costs.count; i++) {
		const struct named_cost *later = &after->costs.items[i];
		ssize_t earlier = counterpart(before, after, i);

		if (earlier < 0) {
			add(report, gate_one_side(later->name, NULL, later->cost, &report->rules,
						  STEADY_GATE_NEW));
			continue;
		}
		any = paired[earlier] = true;
		add(report, steady_judge(later->name, before->costs.items[earlier].cost,
					 later->cost, &report->rules));
	}
	if (!any && !report->rules.allow_new)
		error_set(&report->error, ENODATA, "not-comparable",
			  "the two sides have no name and key in common");
}

struct steady_report *steady_judge_suites(const struct steady_suite *before,
					  const struct steady_suite *after,
					  const struct steady_rules *rules)
{
	bool *paired = before && after ? calloc(before->costs.count + 1, sizeof(*paired)) : NULL;
	struct report *report = paired ? begin(rules) : NULL;

	if (report && !report->error.code)
		pair_up(report, before, after, paired);
	for (size_t i = 0; report && i < before->costs.count; i++) {
		if (!paired[i])
			add(report,
			    gate_one_side(before->costs.items[i].name, before->costs.items[i].cost,
					  NULL, &report->rules, STEADY_GATE_NOT_RUN));
	}
	free(paired);
	return report ? end(report) : NULL;
}
