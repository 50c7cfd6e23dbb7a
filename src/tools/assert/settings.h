/* The environment variables that steer assertions. */
#ifndef TOOLS_ASSERT_SETTINGS_H
#define TOOLS_ASSERT_SETTINGS_H

#include <steadycount.h>

/*
 * Look up the variable @name in @words, which ends with NULL, ignoring case and outer spaces.
 * Return: its index, 0 if it is unset or empty, or -EINVAL.
 */
int setting_choice(const char *name, const char *const *words, struct steady_error *error);

#endif
