/* Splitting a list into events and groups. */
#include "events/events.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "base/array.h"
#include "base/error.h"
#include "base/utf8.h"
#include "events/event.h"
#include "events/modifiers.h"
#include "events/sysfs.h"

#define MAX_GROUP_MODIFIERS 16

struct parser {
	const char *text, *cursor;
	struct event_list *list;
	size_t capacity;
	int groups;
	struct steady_error *error;
};

static int malformed(const struct parser *parser, const char *fault)
{
	error_set(parser->error, EINVAL, "bad-event-list", "'%.200s%s' is not a list of events: %s",
		  parser->text, strnlen(parser->text, 201) > 200 ? "..." : "", fault);
	error_set_remedy(parser->error, "write names and groups, as in {cycles,instructions},cs");
	return -EINVAL;
}

static void skip(struct parser *parser, const char *characters)
{
	parser->cursor += strspn(parser->cursor, characters);
}

/* Commas between a pair of slashes separate terms, not events. */
static size_t name_length(const char *name)
{
	bool in_terms = false;
	size_t length = 0;

	for (; name[length] && !strchr(in_terms ? "{}" : ",{}", name[length]); length++)
		in_terms ^= name[length] == '/';
	while (length && strchr(EVENT_SPACES, name[length - 1]))
		length--;
	return length;
}

static int take_name(struct parser *parser, int group)
{
	struct event_list *list = parser->list;
	size_t length = name_length(parser->cursor);
	char *name;

	if (length > EVENT_NAME_MAX)
		return malformed(parser, "a name is longer than 255 bytes");
	if (list->count == EVENTS_MAX)
		return malformed(parser, "it has more than 1024 events");
	list->events =
		array_grown(list->events, list->count, &parser->capacity, sizeof(*list->events));
	if ((size_t)list->count == parser->capacity)
		return -ENOMEM;
	name = strndup(parser->cursor, length);
	if (!name)
		return -ENOMEM;
	list->events[list->count++] = (struct event){ .name = name, .group = group };
	parser->cursor += length;
	skip(parser, EVENT_SPACES);
	return 0;
}

/* Modes join up, so that {cycles:u}:k gives cycles:uk. */
static int append_modifiers(const struct parser *parser, struct event *event, const char *letters)
{
	const char *own = strrchr(event->name, ':');
	bool joins = own && !own[1 + strspn(own + 1, "ukh")];
	char *name;

	if (strlen(event->name) + !joins + strlen(letters) > EVENT_NAME_MAX)
		return malformed(parser, "a name is longer than 255 bytes");
	if (asprintf(&name, "%s%s%s", event->name, joins ? "" : ":", letters) < 0)
		return -ENOMEM;
	free(event->name);
	event->name = name;
	return 0;
}

static int take_group_modifiers(struct parser *parser, int first)
{
	char letters[MAX_GROUP_MODIFIERS + 1];
	struct modifiers modifiers = { 0 };
	size_t length;
	int result = 0;

	skip(parser, ":" EVENT_SPACES);
	length = strcspn(parser->cursor, ",{}" EVENT_SPACES);
	snprintf(letters, sizeof(letters), "%.*s", (int)length, parser->cursor);
	if (length > MAX_GROUP_MODIFIERS || !modifiers_add(letters, &modifiers))
		return malformed(parser, "only modifiers, such as :u, may follow a group");
	parser->cursor += length;
	skip(parser, EVENT_SPACES);
	for (int i = first; i < parser->list->count && length && !result; i++)
		result = append_modifiers(parser, &parser->list->events[i], letters);
	return result;
}

static int take_group(struct parser *parser)
{
	int first = parser->list->count, group = parser->groups++;

	for (parser->cursor++;;) {
		int result;

		skip(parser, "," EVENT_SPACES);
		if (*parser->cursor == '}')
			break;
		if (*parser->cursor == '{')
			return malformed(parser, "a group is inside another");
		if (!*parser->cursor)
			return malformed(parser, "a { is never closed");
		result = take_name(parser, group);
		if (result)
			return result;
	}
	parser->cursor++;
	if (parser->list->count == first)
		return malformed(parser, "a group is empty");
	return take_group_modifiers(parser, first);
}

static int take_list(struct parser *parser)
{
	for (skip(parser, "," EVENT_SPACES); *parser->cursor; skip(parser, "," EVENT_SPACES)) {
		int result;

		if (*parser->cursor == '}')
			return malformed(parser, "a } closes no group");
		result = *parser->cursor == '{' ? take_group(parser) : take_name(parser, -1);
		if (result)
			return result;
		if (*parser->cursor == '{')
			return malformed(parser, "a comma is missing before a {");
		if (*parser->cursor && !strchr(",}", *parser->cursor))
			return malformed(parser, "a comma is missing after a group");
	}
	return parser->list->count ? 0 : malformed(parser, "it is empty");
}

static int out_of_descriptors(struct steady_error *error)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	error_set(error, EMFILE, "fd-limit",
		  "reading the PMU's description needs %d free descriptors, and the limit is %llu",
		  SYSFS_DESCRIPTORS, (unsigned long long)limit.rlim_cur);
	error_set_remedy(error, "raise the limit with `ulimit -n`");
	return -EMFILE;
}

int event_list_parse(const char *text, struct event_list *list, struct steady_error *error)
{
	struct parser parser = { .text = text, .cursor = text, .list = list, .error = error };
	unsigned shortages = sysfs_shortages();
	int result;

	*list = (struct event_list){ 0 };
	if (strncmp(text, UTF8_BOM, strlen(UTF8_BOM)) == 0)
		parser.cursor += strlen(UTF8_BOM);
	result = take_list(&parser);
	for (int i = 0; i < list->count && !result; i++)
		result = event_resolve(&list->events[i], error);
	if (sysfs_shortages() != shortages)
		result = out_of_descriptors(error);
	if (result)
		event_list_free(list);
	return result == -ENOMEM ? error_no_memory(error) : result;
}

void event_list_free(struct event_list *list)
{
	for (int i = 0; i < list->count; i++) {
		free(list->events[i].name);
		free(list->events[i].detail);
		free(list->events[i].devices);
	}
	free(list->events);
	*list = (struct event_list){ 0 };
}

static bool same_but_for_case_and_spaces(const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, EVENT_SPACES);
		b += strspn(b, EVENT_SPACES);
		if (strncasecmp(a, b, 1) != 0)
			return false;
		if (!*a)
			return true;
	}
}

int event_list_find(const struct event_list *list, const char *name)
{
	for (int i = 0; i < list->count; i++)
		if (strcmp(list->events[i].name, name) == 0)
			return i;
	for (int i = 0; i < list->count; i++)
		if (same_but_for_case_and_spaces(list->events[i].name, name))
			return i;
	for (int i = 0; i < list->count; i++)
		if (event_has_alias(&list->events[i], name))
			return i;
	return -1;
}
