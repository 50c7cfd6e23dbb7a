#include "events/suggest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "events/catalogue.h"
#include "events/events.h"

#define MAX_SUGGESTIONS 3

struct near_names {
	const char *name;
	int distance; /* of the names found so far, or else the most that is near */
	int count;
	char found[MAX_SUGGESTIONS][EVENT_NAME_MAX + 1];
};

static int fold(char letter)
{
	if (strchr("_ .:", letter))
		return '-';
	return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

/* Edits from @a to @b, where swapping two neighbours is one. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length)
{
	int rows[3][EVENT_NAME_MAX + 1] = { 0 };

	for (int i = 0; i <= a_length; i++) {
		int *row = rows[i % 3], *above = rows[(i + 2) % 3], *earlier = rows[(i + 1) % 3];

		for (int j = 0; j <= b_length; j++) {
			if (!i || !j) {
				row[j] = i + j;
				continue;
			}
			row[j] = MIN(MIN(above[j], row[j - 1]) + 1,
				     above[j - 1] + (fold(a[i - 1]) != fold(b[j - 1])));
			if (i > 1 && j > 1 && fold(a[i - 1]) == fold(b[j - 2]) &&
			    fold(a[i - 2]) == fold(b[j - 1]))
				row[j] = MIN(row[j], earlier[j - 2] + 1);
		}
	}
	return rows[a_length % 3][b_length];
}

static void consider(struct near_names *search, const char *candidate)
{
	int length = (int)strnlen(search->name, EVENT_NAME_MAX);
	int candidate_length = (int)strnlen(candidate, EVENT_NAME_MAX);
	int distance = EVENT_NAME_MAX;

	if (!candidate_length)
		return;
	if (abs(length - candidate_length) <= search->distance)
		distance = edit_distance(search->name, length, candidate, candidate_length);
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
