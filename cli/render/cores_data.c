/* Calls by core, with every sample, as JSON and as CSV. */
#include <stdlib.h>
#include <string.h>

#include "render/cores.h"
#include "render/csv.h"
#include "render/json.h"
#include "render/message.h"
#include "tools/cores/schema.h"

static json_t *figure(uint64_t value)
{
	return known(value) ? json_count(value) : json_null();
}

static json_t *with_figures(json_t *object, const struct field *fields, const void *structure)
{
	for (; fields->name; fields++)
		json_object_set_new(object, fields->name, figure(*field_in(fields, structure)));
	return object;
}

static json_t *counts_json(const struct steady_cores *cores, const uint64_t *counts)
{
	const struct steady_cores_event *event;
	json_t *object = json_object();

	for (size_t i = 0; (event = steady_cores_event(cores, i)); i++)
		json_object_set_new(object, event->name, figure(counts[i]));
	return object;
}

static json_t *calls_json(const struct steady_cores *cores, const struct steady_calls *calls)
{
	if (!calls)
		return json_null();

	const char *source =
		known(calls->instructions) ? steady_source_name(calls->instructions_source) : NULL;
	const struct {
		const char *key;
		json_t *value;
	} members[] = {
		{ "count", json_count(calls->count) },
		{ "ns", figure(calls->median_ns) },
		{ "min_ns", figure(calls->min_ns) },
		{ "median_ns", figure(calls->median_ns) },
		{ "p99_ns", figure(calls->p99_ns) },
		{ "max_ns", figure(calls->max_ns) },
		{ "page_faults", figure(calls->page_faults) },
		{ "off_cpu_ns", figure(calls->off_cpu_ns) },
		{ "switches", figure(calls->switches) },
		{ "moves", figure(calls->moves) },
		{ "interrupts", figure(calls->interrupts) },
		{ "instructions", figure(calls->instructions) },
		{ "instructions_source", json_text(source) },
		{ "utilisation", json_finite(calls->utilisation) },
		{ "ghz", json_finite(calls->ghz) },
		{ "kernel_share", json_finite(calls->kernel_share) },
		{ "ipc", json_finite(calls->ipc) },
		{ "counts", counts_json(cores, calls->events) },
		{ "typical_ns", figure(calls->typical_ns) },
		{ "base_ns", figure(calls->base_ns) },
		{ "unexplained_ns", figure(calls->unexplained_ns) },
		{ "ruled_out", json_text(calls->ruled_out) },
		{ "settle", json_text(calls->settle) },
	};
	json_t *object = json_object();

	for (size_t i = 0; i < sizeof(members) / sizeof(*members); i++)
		json_object_set_new(object, members[i].key, members[i].value);
	return object;
}

static json_t *findings_json(const struct steady_core *core)
{
	const struct steady_finding *finding;
	json_t *array = json_array();

	for (size_t i = 0; (finding = steady_core_finding(core, i)); i++)
		json_array_append_new(array,
				      json_pack("{ss ss so so so so}", "cause", finding->cause,
						"phase", steady_phase_name(finding->phase), "ns",
						json_count(finding->ns), "share",
						json_finite(finding->share), "detail",
						json_text(finding->detail), "remedy",
						json_text(finding->remedy)));
	return array;
}

static json_t *idle_states_json(const struct facts *facts)
{
	json_t *array = json_array();

	for (size_t i = 0; i < facts->idle_state_count; i++) {
		const struct idle_state *state = &facts->idle_states[i];

		json_array_append_new(
			array, with_figures(json_pack("{so}", "name", json_text(state->name)),
					    idle_state_fields, state));
	}
	return array;
}

static json_t *core_json(const struct steady_cores *cores, const struct core *core)
{
	const struct steady_core *shown = &core->shown;
	json_t *object = json_pack("{si so so so so so so}", "cpu", shown->cpu, "type",
				   json_text(shown->type), "sibling", figure(core->facts.sibling),
				   "sibling_busy", json_finite(shown->sibling_busy), "probe_ns",
				   figure(shown->probe_ns), "pair_ns", figure(shown->pair_ns),
				   "overflow", figure(shown->overflow));

	for (int phase = 0; phase < CALL_PHASES; phase++)
		json_object_set_new(object, steady_phase_name(phase),
				    calls_json(cores, steady_core_calls(shown, phase)));
	json_object_set_new(object, "findings", findings_json(shown));
	json_object_set_new(object, "idle_states", idle_states_json(&core->facts));
	json_object_set_new(object, "facts",
			    with_figures(json_object(), facts_fields, &core->facts));
	return object;
}

static json_t *summary_json(const struct result *result)
{
	json_t *document = json_document("cores"), *events = json_array(), *cores = json_array();

	for (size_t i = 0; i < result->shown.event_count; i++) {
		const struct steady_cores_event *event = &result->events[i];

		json_array_append_new(events,
				      json_pack("{so so so so}", "event", json_text(event->name),
						"cause", json_text(event->cause), "detail",
						json_text(event->detail), "remedy",
						json_text(event->remedy)));
	}
	for (size_t i = 0; i < result->shown.core_count; i++)
		json_array_append_new(cores, core_json(&result->shown, result->cores[i]));
	json_object_set_new(document, "name", json_text(result->shown.name));
	with_figures(document, result_fields, result);
	json_object_set_new(document, "cores", cores);
	json_object_set_new(document, "events", events);
	return document;
}

static void write_counts(FILE *out, const struct steady_cores *cores, const uint64_t *counts,
			 char *const *keys)
{
	const char *separator = "";
	char digits[FIGURE_DIGITS];

	for (size_t i = 0; i < cores->event_count; i++) {
		if (!known(counts[i]))
			continue;
		fputs(separator, out);
		fputs(keys[i], out);
		fputc(':', out);
		fwrite(digits, 1, figure_write(digits, counts[i]) - digits, out);
		separator = ",";
	}
}

/* As Jansson values, the samples would take longer to write than they took to measure. */
static void write_sample(FILE *out, const struct steady_cores *cores, size_t index,
			 char *const *keys)
{
	const struct steady_sample *sample = steady_cores_sample(cores, index);
	char line[512], *end = stpcpy(line, index ? ",\n    {" : "\n    {");

	for (const struct field *field = sample_fields; field->name; field++) {
		const uint64_t *value = field_in(field, sample);

		*end++ = '"';
		end = stpcpy(stpcpy(end, field->name), "\":");
		if (value == &sample->phase)
			end = stpcpy(stpcpy(stpcpy(end, "\""), steady_phase_name(*value)), "\"");
		else
			end = known(*value) ? figure_write(end, *value) : stpcpy(end, "null");
		*end++ = ',';
	}
	fwrite(line, 1, stpcpy(end, "\"counts\":{") - line, out);
	write_counts(out, cores, sample_counts(sample), keys);
	fputs("}}", out);
}

void cores_write_json(FILE *out, const struct steady_cores *cores)
{
	json_t *summary = summary_json((const struct result *)cores);
	char *text = cli_need(json_dumps(summary, JSON_INDENT(2) | JSON_REAL_PRECISION(6)));
	char *keys[MAX_EVENTS];

	for (size_t i = 0; i < cores->event_count; i++)
		keys[i] = cli_need(json_dumps(
			json_object_get(json_array_get(json_object_get(summary, "events"), i),
					"event"),
			JSON_ENCODE_ANY));
	fwrite(text, 1, strlen(text) - strlen("\n}"), out);
	fputs(",\n  \"samples\": [", out);
	for (size_t i = 0; i < cores->sample_count; i++)
		write_sample(out, cores, i, keys);
	fputs("\n  ]\n}\n", out);
	for (size_t i = 0; i < cores->event_count; i++)
		free(keys[i]);
	free(text);
	json_decref(summary);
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
