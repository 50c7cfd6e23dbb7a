/* Finding the functions that a person means by a name. */
#ifndef TOOLS_PROFILE_MATCH_H
#define TOOLS_PROFILE_MATCH_H

#include <steadycount.h>

#include "tools/profile/call_tree.h"

/*
 * Return: for each name of @tree, whether @typed stands for it, to free(); or NULL with one of the
 * causes of steady_profile_only().
 */
bool *match_function(const struct call_tree *tree, const char *typed, struct steady_error *error);

#endif
