/* Reading back a result that `stat` or `watch` wrote as JSON, or saved samples. */
#ifndef CLI_RESULT_FILE_H
#define CLI_RESULT_FILE_H

#include <jansson.h>
#include <steadycount/cores.h>

struct result_file {
	json_t *document;		 /* of a watch, the last line, which has the totals */
	struct steady_reading *readings; /* their strings belong to @document */
	size_t count;
	struct steady_cores *samples; /* instead of readings, from a probe or `cores` */
};

/* Return: 0, or a negative errno value with nothing to release. */
int result_file_load(struct result_file *file, const char *path, struct steady_error *error);
void result_file_release(struct result_file *file);

#endif
