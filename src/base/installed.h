/* Finding the programs that come with the library, wherever the installed tree has been moved. */
#ifndef BASE_INSTALLED_H
#define BASE_INSTALLED_H

#include <limits.h>

/*
 * Store the absolute path of @name, such as "steadycount/launcher", under libexec. The tree is the
 * one that holds this code; for a program linked statically, it is the one that the build was
 * configured for, or else the one whose steadycount is on the PATH.
 * Return: 0 or -ENOENT.
 */
int installed_program(const char *name, char path[PATH_MAX]);

#endif
