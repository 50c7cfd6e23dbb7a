/* What each event name comes to on this machine. */
#include "set/list.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

struct catalogue_trial {
	const char *pattern;
	struct survey survey;
	list_visitor *visit;
	void *context;
	int result;
};

struct user_visit {
	void (*visit)(const struct steady_event_info *event, void *context);
	void *context;
};

struct steady_event_info list_describe(const struct slot *slot, const char *kind,
				       const char *meaning)
{
	const struct cause *cause = slot->absence ? slot->absence : slot->busy;
	struct steady_event_info info = { .name = slot->event->name,
					  .kind = kind,
					  .meaning = meaning };

	if (cause) {
		info.cause = cause->cause;
		info.detail = cause->detail;
		info.remedy = cause->remedy;
	} else {
		info.source = slot_shown_source(slot);
	}
	return info;
}

static bool matches(const char *pattern, const char *text)
{
	if (strpbrk(pattern, "*?["))
		return fnmatch(pattern, text, FNM_CASEFOLD) == 0;
	return strcasestr(text, pattern);
}

static void try_entry(const struct catalogue_entry *entry, void *context)
{
	struct catalogue_trial *listing = context;
	struct event_list list;
	struct slot slot = { 0 };

	if (listing->result ||
	    (listing->pattern && !matches(listing->pattern, entry->name) &&
	     !matches(listing->pattern, entry->alias) &&
	     strcasecmp(listing->pattern, catalogue_section_name(entry->section)) != 0) ||
	    event_list_parse(entry->name, &list, NULL))
		return;
	slot.event = list.events;
	listing->result = sources_choose(&listing->survey, &slot);
	if (!listing->result)
		listing->visit(entry, &slot, listing->context);
	free(slot.note);
	event_list_free(&list);
}

int list_visit(const struct scope *scope, unsigned sections, const char *pattern,
	       list_visitor *visit, void *context)
{
	struct catalogue_trial listing = { pattern, { .scope = scope }, visit, context, 0 };

	catalogue_visit(sections, try_entry, &listing);
	return listing.result;
}

static void show(const struct catalogue_entry *entry, const struct slot *slot, void *context)
{
	const struct user_visit *user = context;
	char meaning[MEANING_SIZE] = "";
	struct steady_event_info info;

	if (slot->source == STEADY_SOURCE_PMU && entry->section < CATALOGUE_SYSFS)
		event_meaning(slot->event, meaning, sizeof(meaning));
	info = list_describe(slot, catalogue_section_name(entry->section),
			     *meaning ? meaning : entry->description);
	user->visit(&info, user->context);
}

int steady_list(const char *pattern, const struct steady_options *options,
		void (*visit)(const struct steady_event_info *event, void *context), void *context,
		struct steady_error *error)
{
	struct user_visit user = { visit, context };
	struct scope scope;
	int result = scope_open(&scope, options, error);

	if (!result && list_visit(&scope, CATALOGUE_ALL, pattern, show, &user))
		result = error_no_memory(error);
	scope_close(&scope);
	return result;
}
