#include "events/modifiers.h"

#include <string.h>

#include "events/events.h"

/* Only h and H differ by case. */
static const struct {
	const char *letters;
	struct modifiers adds;
} meanings[] = {
	{ "uU", { EVENT_USER, 0 } },	   { "kK", { EVENT_KERNEL, 0 } },
	{ "h", { EVENT_HYPERVISOR, 0 } },  { "Dd", { 0, EVENT_PINNED } },
	{ "eE", { 0, EVENT_EXCLUSIVE } },  { "Gg", { 0, EVENT_GUEST_ONLY } },
	{ "H", { 0, EVENT_HOST_ONLY } },   { "Ii", { 0, EVENT_NOT_IDLE } },
	{ "Ww", { 0, EVENT_WEAK_GROUP } }, { "pPSsbB", { 0, 0 } },
};

static bool add_letter(char letter, struct modifiers *modifiers)
{
	for (size_t i = 0; i < sizeof(meanings) / sizeof(*meanings); i++) {
		if (strchr(meanings[i].letters, letter)) {
			modifiers->modes |= meanings[i].adds.modes;
			modifiers->flags |= meanings[i].adds.flags;
			return true;
		}
	}
	return false;
}

bool modifiers_add(const char *letters, struct modifiers *modifiers)
{
	struct modifiers sum = *modifiers;

	for (; *letters; letters++)
		if (!add_letter(*letters, &sum))
			return false;
	*modifiers = sum;
	return true;
}

bool modifiers_cut(char *name, struct modifiers *modifiers)
{
	char *colon = strrchr(name, ':');

	if (!colon || !modifiers_add(colon + 1, modifiers))
		return false;
	*colon = '\0';
	return true;
}
