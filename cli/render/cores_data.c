/* Calls by core, with every sample, as JSON and as CSV. */
#include "render/cores.h"
#include "render/csv.h"
#include "render/json.h"
#include "render/message.h"
#include "tools/cores/schema.h"

static void add_figure(struct json_writer *json, const char *key, uint64_t value)
{
	json_count_if(json, key, known(value), value);
}

static void add_figures(struct json_writer *json, const struct field *fields, const void *structure)
{
	for (; fields->name; fields++)
		add_figure(json, fields->name, *field_in(fields, structure));
}

static void add_counts(struct json_writer *json, const struct steady_cores *cores,
		       const uint64_t *counts, bool with_unknown)
{
	json_open_object(json, "counts");
	for (size_t i = 0; i < cores->event_count; i++)
		if (with_unknown || known(counts[i]))
			add_figure(json, steady_cores_event(cores, i)->name, counts[i]);
	json_close(json);
}

static void add_calls(struct json_writer *json, const char *key, const struct steady_cores *cores,
		      const struct steady_calls *calls)
{
	if (!calls) {
		json_null(json, key);
		return;
	}
	json_open_object(json, key);
	json_count(json, "count", calls->count);
	add_figure(json, "ns", calls->median_ns);
	add_figure(json, "min_ns", calls->min_ns);
	add_figure(json, "median_ns", calls->median_ns);
	add_figure(json, "p99_ns", calls->p99_ns);
	add_figure(json, "max_ns", calls->max_ns);
	add_figure(json, "page_faults", calls->page_faults);
	add_figure(json, "off_cpu_ns", calls->off_cpu_ns);
	add_figure(json, "switches", calls->switches);
	add_figure(json, "moves", calls->moves);
	add_figure(json, "interrupts", calls->interrupts);
	add_figure(json, "instructions", calls->instructions);
	json_text(json, "instructions_source",
		  known(calls->instructions) ? steady_source_name(calls->instructions_source)
					     : NULL);
	json_real(json, "utilisation", calls->utilisation);
	json_real(json, "ghz", calls->ghz);
	json_real(json, "kernel_share", calls->kernel_share);
	json_real(json, "ipc", calls->ipc);
	add_counts(json, cores, calls->events, true);
	add_figure(json, "typical_ns", calls->typical_ns);
	add_figure(json, "base_ns", calls->base_ns);
	add_figure(json, "unexplained_ns", calls->unexplained_ns);
	json_text(json, "ruled_out", calls->ruled_out);
	json_text(json, "settle", calls->settle);
	json_close(json);
}

static void add_findings(struct json_writer *json, const struct steady_core *core)
{
	const struct steady_finding *finding;

	json_open_list(json, "findings");
	for (size_t i = 0; (finding = steady_core_finding(core, i)); i++) {
		json_open_object(json, NULL);
		json_text(json, "cause", finding->cause);
		json_text(json, "phase", steady_phase_name(finding->phase));
		json_count(json, "ns", finding->ns);
		json_real(json, "share", finding->share);
		json_text(json, "detail", finding->detail);
		json_text(json, "remedy", finding->remedy);
		json_close(json);
	}
	json_close(json);
}

static void add_facts(struct json_writer *json, const struct facts *facts)
{
	json_open_list(json, "idle_states");
	for (size_t i = 0; i < facts->idle_state_count; i++) {
		json_open_object(json, NULL);
		json_text(json, "name", facts->idle_states[i].name);
		add_figures(json, idle_state_fields, &facts->idle_states[i]);
		json_close(json);
	}
	json_close(json);
	json_open_object(json, "facts");
	add_figures(json, facts_fields, facts);
	json_close(json);
}

static void add_core(struct json_writer *json, const struct steady_cores *cores,
		     const struct core *core)
{
	const struct steady_core *shown = &core->shown;

	json_open_object(json, NULL);
	json_count(json, "cpu", shown->cpu);
	json_text(json, "type", shown->type);
	add_figure(json, "sibling", core->facts.sibling);
	json_real(json, "sibling_busy", shown->sibling_busy);
	add_figure(json, "probe_ns", shown->probe_ns);
	add_figure(json, "pair_ns", shown->pair_ns);
	add_figure(json, "overflow", shown->overflow);
	for (int phase = 0; phase < CALL_PHASES; phase++)
		add_calls(json, steady_phase_name(phase), cores, steady_core_calls(shown, phase));
	add_findings(json, shown);
	add_facts(json, &core->facts);
	json_close(json);
}

static void add_event(struct json_writer *json, const struct steady_cores_event *event)
{
	json_open_object(json, NULL);
	json_text(json, "event", event->name);
	json_text(json, "cause", event->cause);
	json_text(json, "detail", event->detail);
	json_text(json, "remedy", event->remedy);
	json_close(json);
}

static void add_sample(struct json_writer *list, const struct steady_cores *cores, size_t index)
{
	const struct steady_sample *sample = steady_cores_sample(cores, index);
	struct json_writer *json = cli_need(json_begin_line(list));

	for (const struct field *field = sample_fields; field->name; field++) {
		const uint64_t *value = field_in(field, sample);

		if (value == &sample->phase)
			json_text(json, field->name, steady_phase_name(*value));
		else
			add_figure(json, field->name, *value);
	}
	add_counts(json, cores, sample_counts(sample), false);
	json_end(json);
}

void cores_write_json(FILE *out, const struct steady_cores *cores)
{
	const struct result *result = (const struct result *)cores;
	struct json_writer *json = json_document(out, JSON_INDENTED, "cores");

	json_text(json, "name", cores->name);
	add_figures(json, result_fields, result);
	json_open_list(json, "cores");
	for (size_t i = 0; i < cores->core_count; i++)
		add_core(json, cores, result->cores[i]);
	json_close(json);
	json_open_list(json, "events");
	for (size_t i = 0; i < cores->event_count; i++)
		add_event(json, &result->events[i]);
	json_close(json);
	json_open_list(json, "samples");
	for (size_t i = 0; i < cores->sample_count; i++)
		add_sample(json, cores, i);
	json_close(json);
	json_end(json);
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
