/* Showing calls by core, whether just measured or saved. */
#ifndef CLI_CORES_SHOW_H
#define CLI_CORES_SHOW_H

#include <steadycount/cores.h>

#include "render/view.h"

/* Write @cores to @view, and as a page to @html unless NULL. Return: an exit status. */
int cores_show(const struct view *view, const struct steady_cores *cores, const char *html);

#endif
