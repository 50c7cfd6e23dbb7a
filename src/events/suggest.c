#include "events/suggest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/spelling.h"
#include "events/catalogue.h"
#include "events/events.h"

#define MAX_SUGGESTIONS 3

struct near_names {
	const char *name;
	int distance; /* of the names found so far, or else the most that is near */
	int count;
	char found[MAX_SUGGESTIONS][EVENT_NAME_MAX + 1];
};

static void consider(struct near_names *search, const char *candidate)
{
	int length = (int)strnlen(search->name, EVENT_NAME_MAX);
	int candidate_length = (int)strnlen(candidate, EVENT_NAME_MAX);
	int distance = EVENT_NAME_MAX;

	if (!candidate_length)
		return;
	if (abs(length - candidate_length) <= search->distance)
		distance = (int)edit_distance(search->name, candidate);
	/* A name cut short, such as "instr", is near however much is missing. */
	if (length >= 3 && strcasestr(candidate, search->name))
		distance = MIN(distance, 1 + (strncasecmp(candidate, search->name, length) != 0));
	if (distance > search->distance)
		return;
	if (distance < search->distance)
		search->count = 0;
	search->distance = distance;
	if (search->count < MAX_SUGGESTIONS)
		snprintf(search->found[search->count++], sizeof(*search->found), "%s", candidate);
}

static void consider_entry(const struct catalogue_entry *entry, void *context)
{
	consider(context, entry->name);
	consider(context, entry->alias);
}

char *suggest_events(const char *name, char *text, size_t size)
{
	struct near_names search = { .name = name, .distance = (int)MIN(1 + strlen(name) / 4, 5) };
	size_t used = 0;

	catalogue_visit(CATALOGUE_ALL & ~CATALOGUE_VENDOR, consider_entry, &search);
	if (!search.count || strpbrk(name, "_.:"))
		catalogue_visit(CATALOGUE_VENDOR, consider_entry, &search);
	text[0] = '\0';
	for (int i = 0; i < search.count && used < size; i++) {
		const char *separator = i == search.count - 1 ? " or " : ", ";

		used += snprintf(text + used, size - used, "%s%s", i ? separator : "",
				 search.found[i]);
	}
	return text;
}
