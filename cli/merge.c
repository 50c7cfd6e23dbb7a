#include "merge.h"

#include <ctype.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "render/draft.h"
#include "render/message.h"
#include "render/text.h"

struct position {
	const char *event;
	size_t index;
};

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
	char *detail = draft_format("in %s: %s", file, text ?: "no reason was given");

	release_reason(total);
	total->cause = copy(reason->cause ? reason->cause : "unknown");
	total->detail = detail;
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
		worsen(&event->total, &absent, merge->files.items[event->files_seen]);
}

/* Letter case and spaces do not make another event. */
static int by_name(const void *left, const void *right)
{
	const char *a = ((const struct position *)left)->event,
		   *b = ((const struct position *)right)->event;

	if (strcmp(a, b) == 0)
		return 0;
	for (;; a++, b++) {
		int order;

		a = text_skip_spaces(a);
		b = text_skip_spaces(b);
		order = tolower((unsigned char)*a) - tolower((unsigned char)*b);
		if (order || !*a)
			return order;
	}
}

static struct merged_event *event_for(struct merge *merge, const struct steady_reading *reading)
{
	struct position **known =
		tfind(&(struct position){ .event = reading->event }, &merge->by_name, by_name);
	struct position *position;

	if (known)
		return &merge->events.items[(*known)->index];
	position = cli_need(malloc(sizeof(*position)));
	*position = (struct position){ copy(reading->event), merge->events.count };
	if (!tsearch(position, &merge->by_name, by_name) ||
	    !array_append(&merge->events, .total = { .event = position->event,
						     .unit = copy(reading->unit),
						     .coverage = 1 }))
		cli_out_of_memory();
	return &merge->events.items[position->index];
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

	if (!event->values.count || value < event->minimum) {
		event->minimum = value;
		event->minimum_file = file;
	}
	if (!event->values.count || value > event->maximum) {
		event->maximum = value;
		event->maximum_file = file;
	}
	cli_append(&event->values, value);
	event->total.value += value;
	if (event->total.value > INT64_MAX)
		worsen(&event->total, &overflow, file);
}

void merge_add(struct merge *merge, const char *file, const struct steady_reading *readings,
	       size_t count)
{
	size_t earlier = merge->files.count;

	cli_append(&merge->files, file);
	for (const struct steady_reading *reading = readings; reading < readings + count;
	     reading++) {
		struct merged_event *event = event_for(merge, reading);

		/* An event that was named twice did not happen twice. */
		if (event->files_seen > earlier)
			continue;
		account_up_to(merge, event, earlier);
		event->files_seen = merge->files.count;
		worsen(&event->total, reading, file);
		if (reading->status != STEADY_MISSING) {
			event->sources |= 1U << reading->source;
			add_value(event, reading->value, file);
		}
	}
}

static int ascending(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void summarise(struct merged_event *event)
{
	const uint64_t *values = event->values.items;
	long double sum = 0;

	array_sort(&event->values, ascending);
	for (size_t i = 0; i < event->values.count; i++)
		sum += values[i];
	event->median =
		(values[(event->values.count - 1) / 2] + values[event->values.count / 2]) / 2;
	event->imbalance = sum > 0 ? (double)(event->maximum / (sum / event->values.count)) : 1;
	if (__builtin_popcount(event->sources) == 1)
		event->total.source = __builtin_ctz(event->sources);
}

struct merged merge_finish(struct merge *merge)
{
	for (size_t i = 0; i < merge->events.count; i++) {
		account_up_to(merge, &merge->events.items[i], merge->files.count);
		if (merge->events.items[i].values.count)
			summarise(&merge->events.items[i]);
	}
	return (struct merged){ merge->events.items, merge->events.count, merge->files.count };
}

void merge_release(struct merge *merge)
{
	for (size_t i = 0; i < merge->events.count; i++) {
		struct merged_event *event = &merge->events.items[i];

		release_reason(&event->total);
		free((void *)event->total.event);
		free((void *)event->total.unit);
		free(event->values.items);
	}
	free(merge->events.items);
	free(merge->files.items);
	tdestroy(merge->by_name, free);
}
