/* Calls by core, with every sample, as JSON and as CSV. */
#include <stdlib.h>
#include <string.h>

#include "render/cores.h"
#include "render/csv.h"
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

static void add_calls(json_t *json, const char *key, const struct steady_cores *cores,
		      const struct steady_calls *calls)
{
	json_t *object;

	if (!calls) {
		json_add(json, key, json_null());
		return;
	}
	object = json_add_object(json, key);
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
	add_figure(object, "base_ns", calls->base_ns);
	add_figure(object, "unexplained_ns", calls->unexplained_ns);
	json_add_text(object, "ruled_out", calls->ruled_out);
	json_add_text(object, "settle", calls->settle);
}

static void add_findings(json_t *json, const struct steady_core *core)
{
	const struct steady_finding *finding;
	json_t *list = json_add_list(json, "findings");

	for (size_t i = 0; (finding = steady_core_finding(core, i)); i++) {
		json_t *row = json_add_object(list, NULL);

		json_add_text(row, "cause", finding->cause);
		json_add_text(row, "phase", steady_phase_name(finding->phase));
		json_add_count(row, "ns", finding->ns);
		json_add_real(row, "share", finding->share);
		json_add_text(row, "detail", finding->detail);
		json_add_text(row, "remedy", finding->remedy);
	}
}

static void add_facts(json_t *json, const struct facts *facts)
{
	json_t *list = json_add_list(json, "idle_states");
	json_t *object;

	for (size_t i = 0; i < facts->idle_state_count; i++) {
		json_t *row = json_add_object(list, NULL);

		json_add_text(row, "name", facts->idle_states[i].name);
		add_figures(row, idle_state_fields, &facts->idle_states[i]);
	}
	object = json_add_object(json, "facts");
	add_figures(object, facts_fields, facts);
}

static void add_core(json_t *json, const struct steady_cores *cores, const struct core *core)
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
		add_calls(row, steady_phase_name(phase), cores, steady_core_calls(shown, phase));
	add_findings(row, shown);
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

static void write_sample(FILE *out, const struct steady_cores *cores, size_t index)
{
	const struct steady_sample *sample = steady_cores_sample(cores, index);
	json_t *json = json_object();

	for (const struct field *field = sample_fields; field->name; field++) {
		const uint64_t *value = field_in(field, sample);

		if (value == &sample->phase)
			json_add_text(json, field->name, steady_phase_name(*value));
		else
			add_figure(json, field->name, *value);
	}
	add_counts(json, cores, sample_counts(sample), false);
	json_write_part(out, json, JSON_COMPACT);
}

/* There can be millions of samples, so each is a small tree of its own, on one line. */
static void write_with_samples(FILE *out, json_t *json, const struct steady_cores *cores)
{
	char *text = json_dumps(json, JSON_INDENT(2) | JSON_FRACTIONS);

	fprintf(out, "%.*s,\n  \"samples\": [", (int)(strlen(text) - strlen("\n}")), text);
	for (size_t i = 0; i < cores->sample_count; i++) {
		fputs(i ? ",\n    " : "\n    ", out);
		write_sample(out, cores, i);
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
	list = json_add_list(json, "cores");
	for (size_t i = 0; i < cores->core_count; i++)
		add_core(list, cores, result->cores[i]);
	list = json_add_list(json, "events");
	for (size_t i = 0; i < cores->event_count; i++)
		add_event(list, &result->events[i]);
	write_with_samples(out, json, cores);
}

void cores_write_csv(FILE *out, const struct steady_cores *cores)
{
	const struct steady_cores_event *event;
	struct csv csv = { .out = out };

	for (const struct field *field = sample_fields; field->name; field++)
		csv_text(&csv, field->name);
	for (size_t i = 0; (event = steady_cores_event(cores, i)); i++)
		if (!event->cause)
			csv_text(&csv, event->name);
	csv_end_row(&csv);
	for (size_t i = 0; i < cores->sample_count; i++)
		sample_write_csv(out, cores, i);
}
