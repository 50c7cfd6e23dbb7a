/* Calls by core, with every sample, as JSON. */
#include <stdlib.h>
#include <string.h>

#include "render/cores.h"
#include "render/json.h"

/* clang-format off */
#define COLUMN(name) { #name, offsetof(struct steady_sample, name) }

const struct sample_column sample_columns[] = {
	COLUMN(cpu), COLUMN(phase), COLUMN(round), COLUMN(start_ns), COLUMN(ns), COLUMN(switches),
	COLUMN(moved), COLUMN(blocked_ns), COLUMN(preempted_ns), COLUMN(page_faults), { NULL, 0 },
};
/* clang-format on */

static void add_figure(json_t *json, const char *key, uint64_t value)
{
	json_add_count_if(json, key, known(value), value);
}

static void add_facts(json_t *json, const struct steady_fact *facts)
{
	for (; facts->name; facts++)
		add_figure(json, facts->name, facts->value);
}

static void add_counts(json_t *json, const struct steady_cores *cores, const uint64_t *counts,
		       bool with_unknown)
{
	json_t *object = json_add_object(json, "counts");

	for (size_t i = 0; i < cores->event_count; i++)
		if (with_unknown || known(counts[i]))
			add_figure(object, steady_cores_event(cores, i)->name, counts[i]);
}

static void add_account(json_t *object, const struct steady_calls *calls)
{
	add_figure(object, "base_ns", calls->base_ns);
	add_figure(object, "unexplained_ns", calls->unexplained_ns);
	json_add_text(object, "ruled_out", calls->ruled_out);
	json_add_text(object, "settle", calls->settle);
}

static void add_calls(json_t *object, const struct steady_cores *cores,
		      const struct steady_calls *calls, uint64_t deadline_ns)
{
	json_add_count(object, "count", calls->count);
	add_figure(object, "ns", calls->median_ns);
	add_figure(object, "min_ns", calls->min_ns);
	add_figure(object, "median_ns", calls->median_ns);
	add_figure(object, "p99_ns", calls->p99_ns);
	add_figure(object, "max_ns", calls->max_ns);
	add_figure(object, "page_faults", calls->page_faults);
	add_figure(object, "off_cpu_ns", calls->off_cpu_ns);
	add_figure(object, "switches", calls->switches);
	add_figure(object, "moves", calls->moves);
	add_figure(object, "interrupts", calls->interrupts);
	add_figure(object, "instructions", calls->instructions);
	json_add_text(object, "instructions_source",
		      known(calls->instructions) ? steady_source_name(calls->instructions_source)
						 : NULL);
	json_add_real(object, "utilisation", calls->utilisation);
	json_add_real(object, "ghz", calls->ghz);
	json_add_real(object, "kernel_share", calls->kernel_share);
	json_add_real(object, "ipc", calls->ipc);
	add_counts(object, cores, calls->events, true);
	add_figure(object, "typical_ns", calls->typical_ns);
	add_figure(object, "misses", cores_misses(calls, deadline_ns));
	add_account(object, calls);
}

static void add_finding(json_t *list, const struct steady_finding *finding)
{
	json_t *row = json_add_object(list, NULL);

	json_add_text(row, "cause", finding->cause);
	json_add_text(row, "phase", steady_phase_name(finding->phase));
	json_add_count(row, "ns", finding->ns);
	json_add_real(row, "share", finding->share);
	json_add_text(row, "detail", finding->detail);
	json_add_text(row, "remedy", finding->remedy);
}

static void add_idle_state(json_t *list, const struct steady_idle_state *state)
{
	json_t *row = json_add_object(list, NULL);

	json_add_text(row, "name", state->name);
	add_facts(row, state->facts);
}

static void add_core(json_t *row, const struct steady_cores *cores, const struct steady_core *core,
		     uint64_t deadline_ns)
{
	json_t *list;

	json_add_count(row, "cpu", core->cpu);
	json_add_text(row, "type", core->type);
	json_add_count_if(row, "sibling", core->sibling >= 0, core->sibling);
	json_add_real(row, "sibling_busy", core->sibling_busy);
	add_figure(row, "probe_ns", core->probe_ns);
	add_figure(row, "pair_ns", core->pair_ns);
	add_figure(row, "overflow", core->overflow);
	for (int phase = 0; phase < CALL_PHASES; phase++) {
		const struct steady_calls *calls = steady_core_calls(core, phase);
		json_t *object = json_add(row, steady_phase_name(phase),
					  calls ? json_object() : json_null());

		if (calls)
			add_calls(object, cores, calls, deadline_ns);
	}
	list = json_add_list(row, "findings");
	for (size_t i = 0; i < core->finding_count; i++)
		add_finding(list, steady_core_finding(core, i));
	list = json_add_list(row, "idle_states");
	for (size_t i = 0; i < core->idle_state_count; i++)
		add_idle_state(list, steady_core_idle_state(core, i));
	add_facts(json_add_object(row, "facts"), core->facts);
}

static void add_event(json_t *json, const struct steady_cores_event *event)
{
	json_t *row = json_add_object(json, NULL);

	json_add_text(row, "event", event->name);
	json_add_text(row, "cause", event->cause);
	json_add_text(row, "detail", event->detail);
	json_add_text(row, "remedy", event->remedy);
}

static json_t *add_sample(json_t *json, const struct steady_cores *cores,
			  const struct steady_sample *sample, const uint64_t *counts,
			  const char *label)
{
	for (const struct sample_column *column = sample_columns; column->name; column++) {
		const uint64_t *value = (const uint64_t *)((const char *)sample + column->offset);

		if (value == &sample->phase)
			json_add_text(json, column->name, steady_phase_name(*value));
		else
			add_figure(json, column->name, *value);
	}
	add_counts(json, cores, counts, false);
	if (label)
		json_add_text(json, "label", label);
	return json;
}

static void add_slow_call(json_t *row, const struct steady_cores *cores,
			  const struct steady_slow_call *call)
{
	json_t *list;

	add_sample(row, cores, call->sample, call->calls->events, call->label);
	add_account(row, call->calls);
	list = json_add_list(row, "findings");
	for (size_t i = 0; i < call->finding_count; i++)
		add_finding(list, steady_slow_call_finding(call, i));
}

/* There can be millions of samples, so each is a small tree of its own, on one line. */
static void write_with_samples(FILE *out, json_t *json, const struct steady_cores *cores)
{
	char *text = json_dumps(json, JSON_INDENT(2) | JSON_FRACTIONS);

	fprintf(out, "%.*s,\n  \"samples\": [", (int)(strlen(text) - strlen("\n}")), text);
	for (size_t i = 0; i < cores->sample_count; i++) {
		fputs(i ? ",\n    " : "\n    ", out);
		json_write_part(out,
				add_sample(json_object(), cores, steady_cores_sample(cores, i),
					   steady_cores_counts(cores, i),
					   steady_cores_label(cores, i)),
				JSON_COMPACT);
	}
	fputs("\n  ]\n}\n", out);
	free(text);
	json_decref(json);
}

void cores_write_json(FILE *out, const struct steady_cores *cores, uint64_t deadline_ns)
{
	json_t *json = json_document("cores"), *list;
	const struct steady_slow_call *call;

	json_add_text(json, "name", cores->name);
	add_facts(json, cores->facts);
	json_add_count_if(json, "deadline_ns", deadline_ns, deadline_ns);
	add_figure(json, "misses", cores_all_misses(cores, deadline_ns));
	list = json_add_list(json, "slowest");
	for (size_t i = 0; (call = steady_cores_slowest(cores, i)); i++)
		add_slow_call(json_add_object(list, NULL), cores, call);
	list = json_add_list(json, "cores");
	for (size_t i = 0; i < cores->core_count; i++)
		add_core(json_add_object(list, NULL), cores, steady_cores_core(cores, i),
			 deadline_ns);
	list = json_add_list(json, "events");
	for (size_t i = 0; i < cores->event_count; i++)
		add_event(list, steady_cores_event(cores, i));
	write_with_samples(out, json, cores);
}
