/* Calls by core, with every sample, as JSON. */
#include <stdlib.h>
#include <string.h>

#include "render/cores.h"
#include "render/json.h"
#include "tools/cores/schema.h"

static void add_figure(json_t *json, const char *key, uint64_t value)
{
	json_add_count_if(json, key, known(value), value);
}

static void add_figures(json_t *json, const struct field *fields, const void *structure)
{
	for (; fields->name; fields++)
		add_figure(json, fields->name, *field_in(fields, structure));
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

static void add_calls(json_t *object, const struct result *result, const struct call_group *group)
{
	const struct steady_calls *calls = &group->calls;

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
	add_counts(object, &result->shown, calls->events, true);
	add_figure(object, "typical_ns", calls->typical_ns);
	json_add_count_if(object, "misses", result->deadline_ns, group->misses);
	add_account(object, calls);
}

static void add_findings(json_t *json, const struct steady_finding *findings, size_t count)
{
	json_t *list = json_add_list(json, "findings");

	for (const struct steady_finding *finding = findings; finding < findings + count;
	     finding++) {
		json_t *row = json_add_object(list, NULL);

		json_add_text(row, "cause", finding->cause);
		json_add_text(row, "phase", steady_phase_name(finding->phase));
		json_add_count(row, "ns", finding->ns);
		json_add_real(row, "share", finding->share);
		json_add_text(row, "detail", finding->detail);
		json_add_text(row, "remedy", finding->remedy);
	}
}

static void add_facts(json_t *json, const struct core_facts *facts)
{
	json_t *list = json_add_list(json, "idle_states");

	for (size_t i = 0; i < facts->idle_state_count; i++) {
		json_t *row = json_add_object(list, NULL);

		json_add_text(row, "name", facts->idle_states[i].name);
		add_figures(row, idle_state_fields, &facts->idle_states[i]);
	}
	add_figures(json_add_object(json, "facts"), facts_fields, facts);
}

static void add_core(json_t *json, const struct result *result, const struct core *core)
{
	const struct steady_core *shown = &core->shown;
	json_t *row = json_add_object(json, NULL);

	json_add_count(row, "cpu", shown->cpu);
	json_add_text(row, "type", shown->type);
	add_figure(row, "sibling", core->facts.sibling);
	json_add_real(row, "sibling_busy", shown->sibling_busy);
	add_figure(row, "probe_ns", shown->probe_ns);
	add_figure(row, "pair_ns", shown->pair_ns);
	add_figure(row, "overflow", shown->overflow);
	for (int phase = 0; phase < CALL_PHASES; phase++)
		if (core->groups[phase].calls.count)
			add_calls(json_add_object(row, steady_phase_name(phase)), result,
				  &core->groups[phase]);
		else
			json_add(row, steady_phase_name(phase), json_null());
	add_findings(row, core->findings, shown->finding_count);
	add_facts(row, &core->facts);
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
			  const struct steady_sample *sample, const char *label)
{
	for (const struct field *field = sample_fields; field->name; field++) {
		const uint64_t *value = field_in(field, sample);

		if (value == &sample->phase)
			json_add_text(json, field->name, steady_phase_name(*value));
		else
			add_figure(json, field->name, *value);
	}
	add_counts(json, cores, sample_counts(sample), false);
	if (label)
		json_add_text(json, LABEL_COLUMN, label);
	return json;
}

static void add_slow_call(json_t *row, const struct steady_cores *cores,
			  const struct slow_call *call)
{
	add_sample(row, cores, call->shown.sample, call->shown.label);
	add_account(row, call->shown.calls);
	add_findings(row, call->findings, call->shown.finding_count);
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
					   sample_label((const struct result *)cores, i)),
				JSON_COMPACT);
	}
	fputs("\n  ]\n}\n", out);
	free(text);
	json_decref(json);
}

void cores_write_json(FILE *out, const struct steady_cores *cores)
{
	const struct result *result = (const struct result *)cores;
	json_t *json = json_document("cores");
	json_t *list;

	json_add_text(json, "name", cores->name);
	add_figures(json, result_fields, result);
	json_add_count_if(json, "deadline_ns", result->deadline_ns, result->deadline_ns);
	json_add_count_if(json, "misses", result->deadline_ns, result->misses);
	list = json_add_list(json, "slowest");
	for (size_t i = 0; i < result->slow_count; i++)
		add_slow_call(json_add_object(list, NULL), cores, &result->slowest[i]);
	list = json_add_list(json, "cores");
	for (size_t i = 0; i < cores->core_count; i++)
		add_core(list, result, result->cores[i]);
	list = json_add_list(json, "events");
	for (size_t i = 0; i < cores->event_count; i++)
		add_event(list, &result->events[i]);
	write_with_samples(out, json, cores);
}
