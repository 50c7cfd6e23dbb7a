/* From the JSON of the cores command back to a result. Its conclusions are drawn afresh. */
#ifndef CLI_CORES_FILE_H
#define CLI_CORES_FILE_H

#include <steadycount/cores.h>

#include "json/values.h"

/* @document is from @path. Return: as steady_cores_load(). */
struct steady_cores *cores_from_json(const json_t *document, const char *path,
				     struct steady_error *error);

#endif
