/* Reading back the samples of cores or of a probe. Their conclusions are drawn afresh. */
#ifndef CLI_SAMPLES_FILE_H
#define CLI_SAMPLES_FILE_H

#include <steadycount/cores.h>

#include "json/document.h"

/*
 * @document has been read. Return: whether it is meant as samples, in CSV or JSON. If so, @samples
 * is as from steady_cores_load().
 */
bool samples_file_parse(struct document *document, struct steady_cores **samples,
			struct steady_error *error);

#endif
