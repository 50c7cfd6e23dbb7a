#include "json/readings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/reading_words.h"

/* Return: the place of @word among @count @words, or -1. */
static int place_of(const char *word, const char *const *words, int count)
{
	while (count-- && (!word || strcasecmp(word, words[count]) != 0))
		continue;
	return count;
}

/* Return: NULL, or the key that is at fault. */
static const char *parse_reading(const json_t *object, struct steady_reading *reading)
{
	const json_t *coverage = json_object_get(object, "coverage");
	int status = place_of(json_text_in(object, "status"), status_words, STEADY_MISSING + 1);
	int source =
		place_of(json_text_in(object, "source"), source_words, STEADY_SOURCE_MODEL + 1);

	*reading = (struct steady_reading){
		.event = json_text_in(object, "event"),
		.status = status,
		.source = source < 0 ? STEADY_SOURCE_AUTO : source,
		.coverage = coverage ? json_number_value(coverage) : 1,
		.cause = json_text_in(object, "cause"),
		.detail = json_text_in(object, "detail"),
		.remedy = json_text_in(object, "remedy"),
		.unit = json_text_in(object, "unit") ?: "",
	};
	if (!reading->event)
		return "event";
	if (status < 0)
		return "status";
	if (reading->status == STEADY_MISSING)
		return NULL;
	/* Only an estimate says nothing without it. */
	if (coverage ? !json_is_number(coverage) || reading->coverage < 0 || reading->coverage > 1
		     : reading->status == STEADY_ESTIMATED)
		return "coverage";
	return json_to_count(json_object_get(object, "value"), &reading->value) ? NULL : "value";
}

ssize_t saved_readings(const struct document *document, struct steady_reading **readings,
		       struct steady_error *error)
{
	const json_t *list = json_object_get(document->root, "readings");
	size_t count = json_array_size(list);

	*readings = calloc(count + 1, sizeof(**readings));
	if (!*readings)
		return error_no_memory(error);
	if (!json_is_array(list))
		return error_set(
			error, EINVAL, "malformed",
			"%s is not a result of stat, watch or check: it has no \"readings\"",
			document->path);
	for (size_t i = 0; i < count; i++) {
		const char *key = parse_reading(json_array_get(list, i), &(*readings)[i]);

		if (key)
			return error_set(error, EINVAL, "malformed",
					 "reading %zu of %s has no valid \"%s\"%s", i + 1,
					 document->path, key,
					 strcmp(key, "value") == 0 ? ": it is not a count" : "");
	}
	return (ssize_t)count;
}
