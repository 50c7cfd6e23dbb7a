/* What a process keeps across an exec and the launcher must be told of: its filters and limits. */
#ifndef TRANSLATOR_ENGINE_HANDOFF_H
#define TRANSLATOR_ENGINE_HANDOFF_H

#include "translator/engine/filter.h"

/* @filter is the thread's newest, or NULL. */
size_t handoff_size(const struct filter *filter);
/* Return: the end of the text. */
char *handoff_write(char *text, const struct filter *filter);
/* Move *@text past what has been read. Return: false if there is no memory for the filters. */
bool handoff_read(const char **text, const struct filter **filter);

#endif
