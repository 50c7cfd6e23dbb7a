/* The spans that a command named, in the result of stat. */
#include <stdlib.h>

#include "render/message.h"
#include "render/stat.h"

struct steady_reading *stat_span_readings(const struct stat_result *result, size_t span)
{
	return result->span_readings + span * result->count;
}

void stat_read_spans(struct stat_result *result)
{
	size_t count = result->times_only ? 0 : steady_span_count(result->set);

	result->spans = cli_need(calloc(count + 1, sizeof(*result->spans)));
	result->span_readings =
		cli_need(calloc(count * result->count + 1, sizeof(*result->span_readings)));
	for (size_t i = 0; i < count; i++) {
		if (steady_span_read(result->set, i, &result->spans[i],
				     stat_span_readings(result, i)))
			break;
		result->span_count++;
	}
}

void stat_add_spans(json_t *json, const struct stat_result *result)
{
	json_t *list = json_add_list(json, "spans");

	for (size_t i = 0; i < result->span_count; i++) {
		json_t *row = json_add_object(list, NULL);

		json_add_text(row, "name", result->spans[i].name);
		json_add_count(row, "iterations", result->spans[i].iterations);
		readings_json(row, stat_span_readings(result, i), result->count);
	}
}
