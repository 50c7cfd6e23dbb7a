/* Reading back the samples of cores or of a probe. Their conclusions are drawn afresh. */
#ifndef CLI_CORES_FILE_H
#define CLI_CORES_FILE_H

#include <steadycount/cores.h>

#include "json/values.h"

/* Each takes what was read from @path. Return: as steady_cores_load(). */
struct steady_cores *cores_from_csv(char *text, size_t size, const char *path,
				    struct steady_error *error);
struct steady_cores *cores_from_json(json_t *document, const char *path,
				     struct steady_error *error);

#endif
