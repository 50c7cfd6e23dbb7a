#include "cores_file.h"

#include <errno.h>
#include <string.h>

#include "base/cpus.h"
#include "base/error.h"
#include "render/message.h"
#include "tools/cores/schema.h"

struct cores_reader {
	struct result *result;
	const char *fault;
	struct steady_error *error;
};

static const char *text_in(const json_t *object, const char *key)
{
	return json_text_in(object, key) ?: "";
}

static uint64_t figure_in(struct cores_reader *reader, const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);
	uint64_t figure;

	if (json_to_count(value, &figure))
		return figure;
	if (value && !json_is_null(value))
		reader->fault = "a count or a time is not a whole number";
	return STEADY_UNKNOWN;
}

static void read_figures(struct cores_reader *reader, const json_t *object,
			 const struct field *fields, void *structure)
{
	for (; fields->name; fields++)
		if (json_object_get(object, fields->name))
			*field_in(fields, structure) =
				strcmp(fields->name, "phase") == 0
					? phase_find(text_in(object, "phase"))
					: figure_in(reader, object, fields->name);
}

static int read_event(struct cores_reader *reader, const json_t *object)
{
	struct steady_cores_event event = { text_in(object, "event"), text_in(object, "cause"),
					    text_in(object, "detail"), text_in(object, "remedy") };

	return result_add_event(reader->result, &event, reader->error);
}

static int read_core(struct cores_reader *reader, const json_t *object)
{
	const json_t *states = json_object_get(object, "idle_states");
	uint64_t cpu = figure_in(reader, object, "cpu");

	if (cpu >= CPUS_MAX) {
		reader->fault = "a core needs a cpu, from 0 to 8191";
		return 0;
	}

	struct core_facts *facts =
		&((struct core *)cli_need(result_core(reader->result, (int)cpu)))->facts;

	snprintf(facts->type, sizeof(facts->type), "%s", text_in(object, "type"));
	read_figures(reader, json_object_get(object, "facts"), facts_fields, facts);
	for (size_t i = 0; i < json_array_size(states); i++) {
		const json_t *item = json_array_get(states, i);
		struct idle_state *state = facts_add_idle_state(facts, text_in(item, "name"));

		if (state)
			read_figures(reader, item, idle_state_fields, state);
	}
	return 0;
}

static int read_sample(struct cores_reader *reader, const json_t *object)
{
	const json_t *given = json_object_get(object, "counts");
	size_t count = reader->result->shown.event_count;
	struct steady_sample sample;
	uint64_t counts[MAX_EVENTS];
	int indexes[MAX_EVENTS];

	memset(&sample, 0xff, sizeof(sample));
	read_figures(reader, object, sample_fields, &sample);
	for (size_t i = 0; i < count; i++) {
		counts[i] = figure_in(reader, given, reader->result->events[i].name);
		indexes[i] = (int)i;
	}
	if (!reader->fault)
		reader->fault = sample_fault(&sample);
	if (reader->fault)
		return 0;
	if (json_text_in(object, LABEL_COLUMN))
		result_add_label(reader->result, text_in(object, LABEL_COLUMN));
	return result_add_sample(reader->result, &sample, counts, indexes, count, reader->error);
}

static int read_each(struct cores_reader *reader, const json_t *array,
		     int (*read)(struct cores_reader *reader, const json_t *object))
{
	int status = 0;

	for (size_t i = 0; i < json_array_size(array) && status >= 0 && !reader->fault; i++)
		status = read(reader, json_array_get(array, i));
	return status;
}

struct steady_cores *cores_from_json(const json_t *document, const char *path,
				     struct steady_error *error)
{
	struct cores_reader reader = { cli_need(result_new(text_in(document, "name"))), NULL,
				       error };
	const json_t *samples = json_object_get(document, "samples");

	if (!json_is_array(samples))
		reader.fault = "it has no list of samples";
	read_figures(&reader, document, result_fields, reader.result);

	int status = read_each(&reader, json_object_get(document, "events"), read_event);

	if (status >= 0)
		status = read_each(&reader, json_object_get(document, "cores"), read_core);
	if (status >= 0)
		status = read_each(&reader, samples, read_sample);
	if (reader.fault)
		status = error_set(error, EINVAL, "malformed-file", "%s: %s", path, reader.fault);
	return explain_result(reader.result, status, error);
}
