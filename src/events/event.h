/* One event of a list. */
#ifndef EVENTS_EVENT_H
#define EVENTS_EVENT_H

#include "events/events.h"

#define EVENT_SPACES " \t\r\n"

/*
 * Fill in @event, which is zeroed but for its name and group.
 * Return: 0, -ENOMEM, or -EINVAL with @error filled in.
 */
int event_resolve(struct event *event, struct steady_error *error);
/* Whether @name is another name for @event, with the same modes. */
bool event_has_alias(const struct event *event, const char *name);

#endif
