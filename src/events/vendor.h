/* Vendors' names for events, from libpfm4, which is loaded at the first call. */
#ifndef EVENTS_VENDOR_H
#define EVENTS_VENDOR_H

#include "events/catalogue.h"
#include "events/events.h"
#include "events/modifiers.h"

/*
 * Encode @name, adding to @modifiers the modes that it asks for in libpfm4's own syntax.
 * Return: 0, -ENOMEM, or -ENOENT if this CPU has no such event.
 */
int vendor_encode(struct event *event, const char *name, struct modifiers *modifiers);
/* Whether @name starts with an event that libpfm4 knows only on other CPUs. */
bool vendor_knows_elsewhere(const char *name);
/* If @name is an event and a unit mask of any CPU, joined by "_", write it with a "." instead. */
bool vendor_respell(const char *name, char *text, size_t size);
bool vendor_available(void);
/* Return: @text, which is empty if this CPU has no event called @name. */
char *vendor_describe(const char *name, char *text, size_t size);
/* Visit the events of this CPU's cores, once for each unit mask. */
void vendor_visit(catalogue_visitor *visit, void *context);

#endif
