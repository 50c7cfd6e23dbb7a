/* Showing calls by core, whether just measured or saved. */
#ifndef CLI_CORES_SHOW_H
#define CLI_CORES_SHOW_H

#include <steadycount/cores.h>

#include "render/view.h"

/*
 * Write @cores to @view, and to the page @html unless that is NULL. @deadline_ns is 0 if there is
 * none. Return: the exit status.
 */
int cores_show(const struct view *view, const struct steady_cores *cores, const char *html,
	       uint64_t deadline_ns);

#endif
