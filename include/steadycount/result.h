/* The readings that the command saved in a file. Link steadycount-test. */
#ifndef STEADYCOUNT_RESULT_H
#define STEADYCOUNT_RESULT_H

#include <steadycount.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It owns its readings and their strings, and may gain fields at its end. */
struct steady_result {
	const char *command; /* the subcommand that wrote it, such as "stat"; "" if unknown */
	int exit_status;     /* of the command that was measured; 0 if unknown, as in all CSV */
	size_t count;
	const struct steady_reading *readings; /* the totals; for a watch, its last ones */
};

/*
 * Read the JSON or CSV that `stat`, `watch`, `check` or `report` wrote. A file that holds several
 * runs, or was cut short, is refused.
 * Return: a result to release with steady_result_free(), or NULL.
 */
STEADY_API struct steady_result *steady_result_load(const char *path, struct steady_error *error);
/* The same from the @size bytes of @text, which messages call @name. */
STEADY_API struct steady_result *steady_result_parse(const char *text, size_t size,
						     const char *name, struct steady_error *error);
STEADY_API void steady_result_free(struct steady_result *result);

#ifdef __cplusplus
}
#endif
#endif
