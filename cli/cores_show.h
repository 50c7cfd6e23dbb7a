/* Showing calls by core, whether just measured or saved. */
#ifndef CLI_CORES_SHOW_H
#define CLI_CORES_SHOW_H

#include <jansson.h>
#include <steadycount/cores.h>

#include "command.h"

/* Write @cores in the format of @view, and as a page to @html unless NULL. Return: an exit status.
 */
int cores_show(const struct view *view, const struct steady_cores *cores, const char *html);

/* Read back the JSON of the cores command, from @path. Return: as steady_cores_load(). */
struct steady_cores *cores_from_json(const json_t *document, const char *path,
				     struct steady_error *error);

#endif
