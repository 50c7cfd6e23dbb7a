/* The result of a gate for programs. */
#include <math.h>
#include <string.h>

#include "analysis/gate_output.h"
#include "analysis/run.h"
#include "render/draft.h"
#include "render/readings.h"

/* The cost of one iteration need not be whole, and that of an absent side is null. */
static void add_amount(json_t *json, const char *key, double amount)
{
	if (amount == floor(amount))
		json_add_count(json, key, (uint64_t)amount);
	else
		json_add_real(json, key, amount);
}

static void add_event(json_t *json, const struct steady_event_change *event)
{
	json_add_text(json, "event", event->event);
	add_amount(json, "before", event->before);
	add_amount(json, "after", event->after);
	json_add_real(json, "percent", event->percent);
	json_add_flag(json, "over_limit", event->outcome == STEADY_GATE_FAILED);
	json_add_flag(json, "judged", event->judged);
	json_add_real(json, "limit", event->judged && !isnan(event->percent) ? event->limit : NAN);
	json_add_real(json, "spread", event->spread);
}

static void add_change(json_t *json, const struct steady_change *change)
{
	json_add_text(json, "name", change->name);
	json_add_text(json, "object", change->object);
	json_add_count(json, "before", change->before);
	json_add_count(json, "after", change->after);
	json_add_flag(json, "before_is_bound", change->before_is_bound);
}

static void add_culprits(json_t *list, const struct steady_judgement *judgement)
{
	for (size_t i = 0; i < judgement->culprit_count; i++) {
		const struct steady_culprit *culprit = judgement->culprits[i];
		json_t *json = json_add_object(list, NULL);
		struct draft reasons;

		json_add_text(json, "name", culprit->name);
		json_add_text(json, "object", culprit->object);
		json_add_text(json, "event", culprit->event);
		add_amount(json, "rise", round(culprit->rise * 100) / 100);
		json_add_text(json, "callee", culprit->callee);
		gate_write_reasons(culprit, text_write, draft_open(&reasons));
		json_add_text(json, "reason", draft_close(&reasons));
		free(reasons.text);
		json_add_texts(json, "path", culprit->path, culprit->depth);
	}
}

static void add_error(json_t *json, const struct steady_error *error)
{
	if (error)
		finding_json(json, "error", error);
	else
		json_add(json, "error", json_null());
}

/* @judgement may be NULL. With @compared_only, events that one side lacks are left out. */
static void add_details(json_t *json, const struct steady_judgement *judgement, bool compared_only)
{
	json_t *events = json_add_list(json, "events"), *changes = json_add_list(json, "changes");

	for (size_t i = 0; judgement && i < judgement->event_count; i++) {
		if (!compared_only || !isnan(judgement->events[i]->percent))
			add_event(json_add_object(events, NULL), judgement->events[i]);
	}
	for (size_t i = 0; judgement && i < judgement->function_count; i++)
		add_change(json_add_object(changes, NULL), &judgement->functions[i]);
	if (judgement && judgement->outcome == STEADY_GATE_RECORDED)
		json_add_text(json, "update", gate_update_word(judgement));
}

static void add_benchmark(json_t *json, const struct steady_judgement *judgement)
{
	json_add_text(json, "name", judgement->name);
	json_add_text(json, "outcome", steady_gate_outcome_name(judgement->outcome));
	add_error(json, judgement->error);
	add_details(json, judgement, false);
	add_culprits(json_add_list(json, "culprits"), judgement);
	json_add_texts(json, "notes", judgement->notes, judgement->note_count);
	/* diff reads each cost from here. A result that is not a suite's has its one at the top. */
	if (steady_cost_get(judgement->after, STEADY_SUITE))
		run_add_cost(json, judgement->after);
}

static void add_notes(const struct gate *gate, json_t *list)
{
	struct gate_note *notes = gate_notes(gate);

	for (size_t i = 0; notes[i].text || notes[i].error; i++) {
		if (notes[i].text && !notes[i].name)
			json_add_text(list, NULL, notes[i].text);
	}
	free(notes);
}

void gate_add_json(const struct gate *gate, json_t *json)
{
	enum steady_gate_outcome outcome = gate_outcome(gate);
	json_t *culprits, *benchmarks = NULL;

	json_add_text(json, "outcome", steady_gate_outcome_name(outcome));
	json_add_flag(json, "passed", outcome > STEADY_GATE_UNDECIDED);
	json_add_real(json, "limit", gate->rules.limit);
	add_error(json, gate_error(gate));
	add_details(json, gate_single(gate), true);
	culprits = json_add_list(json, "culprits");
	add_notes(gate, json_add_list(json, "notes"));
	if (!gate->name && (!gate_single(gate) || *gate_single(gate)->name))
		benchmarks = json_add_list(json, "benchmarks");
	for (size_t i = 0; i < gate_count(gate); i++) {
		add_culprits(culprits, gate->report->judgements[i]);
		if (benchmarks)
			add_benchmark(json_add_object(benchmarks, NULL),
				      gate->report->judgements[i]);
	}
}

static void add_metric(json_t *json, const struct steady_event_change *event)
{
	json_add_real(json, "value", event->after);
	if (event->spread > 0) {
		json_add_real(json, "lower_value",
			      fmax(event->after * (1 - event->spread / 200), 0));
		json_add_real(json, "upper_value", event->after * (1 + event->spread / 200));
	}
}

void gate_write_bencher(const struct gate *gate, FILE *out)
{
	json_t *json = cli_need(json_object());

	for (size_t i = 0; i < gate_count(gate); i++) {
		const struct steady_judgement *judgement = gate->report->judgements[i];
		const char *name = *judgement->name
					   ? judgement->name
					   : steady_cost_get(judgement->after, STEADY_ARGUMENTS);
		json_t *measures;

		if (!judgement->event_count || isnan(judgement->events[0]->after))
			continue;
		measures = json_add_object(json, name ?: "command");
		for (size_t j = 0; j < judgement->event_count; j++)
			add_metric(json_add_object(measures, judgement->events[j]->event),
				   judgement->events[j]);
	}
	json_write(out, json);
}
