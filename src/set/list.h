/* Going through the catalogue, with the source that each event would have alone. */
#ifndef SET_LIST_H
#define SET_LIST_H

#include "events/catalogue.h"
#include "set/set.h"

#define MEANING_SIZE 256

typedef void list_visitor(const struct catalogue_entry *entry, const struct slot *slot,
			  void *context);

/* @pattern is part of a name, a glob, a section's name or NULL. Return: 0 or -ENOMEM. */
int list_visit(const struct scope *scope, unsigned sections, const char *pattern,
	       list_visitor *visit, void *context);
struct steady_event_info list_describe(const struct slot *slot, const char *kind,
				       const char *meaning);

#endif
