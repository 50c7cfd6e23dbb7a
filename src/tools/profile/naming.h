/* Turning a recording into a call tree with the frames that a programmer expects. */
#ifndef TOOLS_PROFILE_NAMING_H
#define TOOLS_PROFILE_NAMING_H

#include "tools/profile/locate.h"

/*
 * With @only_spans, what ran outside all spans is left out.
 * Return: a tree to release with call_tree_free(), or NULL for lack of memory.
 */
struct call_tree *name_recording(const struct recording *recording, size_t event_count,
				 enum naming_detail detail, bool only_spans);

#endif
