/* Near matches for a name that is not an event. */
#ifndef EVENTS_SUGGEST_H
#define EVENTS_SUGGEST_H

#include <stddef.h>

/* Write up to three names, as "a, b or c". Return: @text, which is empty if none is near. */
char *suggest_events(const char *name, char *text, size_t size);

#endif
