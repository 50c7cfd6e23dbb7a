/* perf's modifiers: the letters after an event or a group, as in cycles:uk. */
#ifndef EVENTS_MODIFIERS_H
#define EVENTS_MODIFIERS_H

#include <stdbool.h>

struct modifiers {
	unsigned modes; /* enum event_mode; 0 if none was given */
	unsigned flags; /* enum event_flag */
};

/* Add @letters to @modifiers. Return: false, with nothing added, if any is not a modifier. */
bool modifiers_add(const char *letters, struct modifiers *modifiers);
/* Cut the last ":letters" off @name, and add them. Return: false if it does not end so. */
bool modifiers_cut(char *name, struct modifiers *modifiers);

#endif
