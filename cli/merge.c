#include "merge.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "render/message.h"

/* Return: @array, which holds @count items, with room for one more. */
static void *grown(void *array, size_t count, size_t size)
{
	bool full = (count & (count - 1)) == 0;

	return full ? cli_need(reallocarray(array, count ? 2 * count : 1, size)) : array;
}

static char *copy(const char *text)
{
	return text ? cli_need(strdup(text)) : NULL;
}

static void release_reason(struct steady_reading *total)
{
	free((void *)total->cause);
	free((void *)total->detail);
	free((void *)total->remedy);
}

static void set_reason(struct steady_reading *total, const struct steady_reading *reason,
		       const char *file)
{
	const char *text = reason->detail ? reason->detail : reason->cause;
	char *detail;

	if (asprintf(&detail, "in %s: %s", file, text ? text : "no reason was given") < 0)
		detail = NULL;
	release_reason(total);
	total->cause = copy(reason->cause ? reason->cause : "unknown");
	total->detail = cli_need(detail);
	total->remedy = copy(reason->remedy);
}

/* The reason kept is that of the first file to bring the status down to where it is. */
static void worsen(struct steady_reading *total, const struct steady_reading *reading,
		   const char *file)
{
	static const struct steady_reading opposite = {
		.cause = "opposite-bounds",
		.detail =
			"this value and an earlier one are bounds that err in opposite directions",
		.remedy = "report on the partial and the inflated results apart",
	};
	enum steady_status status = steady_status_combine(total->status, reading->status);

	if (status != total->status)
		set_reason(total, status == reading->status ? reading : &opposite, file);
	total->status = status;
	if (reading->coverage < total->coverage)
		total->coverage = reading->coverage;
}

/* Any file before number @end that has not been seen did not have the event. */
static void account_up_to(const struct merge *merge, struct merged_event *event, size_t end)
{
	static const struct steady_reading absent = {
		.status = STEADY_MISSING,
		.cause = "not-in-file",
		.detail = "the file does not have this event",
		.remedy = "count the same events in every process",
	};

	if (event->files_seen < end)
		worsen(&event->total, &absent, merge->files[event->files_seen]);
}

static struct merged_event *event_for(struct merge *merge, const struct steady_reading *reading)
{
	char *key = copy(reading->event), *next = key;
	json_t *position;

	for (const char *letter = reading->event; *letter; letter++)
		if (!isspace((unsigned char)*letter))
			*next++ = (char)tolower((unsigned char)*letter);
	*next = '\0';
	if (!merge->index)
		merge->index = cli_need(json_object());
	position = json_object_get(merge->index, key);
	if (!position) {
		position = cli_need(json_integer((json_int_t)merge->merged.event_count));
		json_object_set_new(merge->index, key, position);
		merge->merged.events = grown(merge->merged.events, merge->merged.event_count,
					     sizeof(*merge->merged.events));
		merge->merged.events[merge->merged.event_count++] = (struct merged_event){
			.total.event = copy(reading->event),
			.total.unit = copy(reading->unit),
			.total.coverage = 1,
		};
	}
	free(key);
	return &merge->merged.events[json_integer_value(position)];
}

static void add_value(struct merged_event *event, uint64_t value, const char *file)
{
	static const struct steady_reading overflow = {
		.status = STEADY_MISSING,
		.coverage = 1,
		.cause = "overflow",
		.detail = "this value takes the total past 2^63",
		.remedy = "report on fewer files at a time",
	};

	if (!event->count || value < event->minimum) {
		event->minimum = value;
		event->minimum_file = file;
	}
	if (!event->count || value > event->maximum) {
		event->maximum = value;
		event->maximum_file = file;
	}
	event->values = grown(event->values, event->count, sizeof(*event->values));
	event->values[event->count++] = value;
	event->total.value += value;
	if (event->total.value > INT64_MAX)
		worsen(&event->total, &overflow, file);
}

void merge_add(struct merge *merge, const char *file, const struct steady_reading *readings,
	       size_t count)
{
	size_t earlier = merge->merged.file_count++;

	merge->files = grown(merge->files, earlier, sizeof(*merge->files));
	merge->files[earlier] = file;
	for (const struct steady_reading *reading = readings; reading < readings + count;
	     reading++) {
		struct merged_event *event = event_for(merge, reading);

		/* An event that was named twice did not happen twice. */
		if (event->files_seen > earlier)
			continue;
		account_up_to(merge, event, earlier);
		event->files_seen = merge->merged.file_count;
		worsen(&event->total, reading, file);
		if (reading->status != STEADY_MISSING) {
			event->sources |= 1U << reading->source;
			add_value(event, reading->value, file);
		}
	}
}

static int ascending(const void *a, const void *b)
{
	uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;

	return (first > second) - (first < second);
}

static void summarise(struct merged_event *event)
{
	const uint64_t *values = event->values;
	long double sum = 0;

	qsort(event->values, event->count, sizeof(*values), ascending);
	for (size_t i = 0; i < event->count; i++)
		sum += values[i];
	event->median = (values[(event->count - 1) / 2] + values[event->count / 2]) / 2;
	event->imbalance = sum > 0 ? (double)(event->maximum / (sum / event->count)) : 1;
	if (__builtin_popcount(event->sources) == 1)
		event->total.source = __builtin_ctz(event->sources);
}

void merge_finish(struct merge *merge)
{
	for (size_t i = 0; i < merge->merged.event_count; i++) {
		account_up_to(merge, &merge->merged.events[i], merge->merged.file_count);
		if (merge->merged.events[i].count)
			summarise(&merge->merged.events[i]);
	}
}

void merge_release(struct merge *merge)
{
	for (size_t i = 0; i < merge->merged.event_count; i++) {
		struct merged_event *event = &merge->merged.events[i];

		release_reason(&event->total);
		free((void *)event->total.event);
		free((void *)event->total.unit);
		free(event->values);
	}
	free(merge->merged.events);
	free(merge->files);
	json_decref(merge->index);
}
