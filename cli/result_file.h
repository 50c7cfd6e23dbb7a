/* Reading back a result that `stat` or `watch` wrote as JSON or CSV, or saved samples. */
#ifndef CLI_RESULT_FILE_H
#define CLI_RESULT_FILE_H

#include <steadycount/cores.h>

#include "json/document.h"

struct result_file {
	struct steady_reading *readings; /* their strings belong to the document */
	size_t count;
	bool failed;		      /* the command that was measured */
	struct steady_cores *samples; /* instead of readings, from a probe or `cores` */
};

/* @document has been read. Return: 0 or a negative errno value. Release @file in any case. */
int result_file_parse(struct result_file *file, struct document *document,
		      struct steady_error *error);
void result_file_release(struct result_file *file);

#endif
