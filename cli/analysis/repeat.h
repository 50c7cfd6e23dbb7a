/* The standard streams of a command that is run again: the same input, and no output. */
#ifndef CLI_ANALYSIS_REPEAT_H
#define CLI_ANALYSIS_REPEAT_H

#include <pthread.h>
#include <stdbool.h>
#include <sys/types.h>

struct muted_stream {
	int saved;  /* the real one, or -1 */
	int reader; /* the end that @drain empties, or -1 */
	pthread_t drain;
};

struct muting {
	struct muted_stream streams[2]; /* standard output and standard error */
};

/* Before the first run. Return: where standard input stands, or -1 if it cannot be read twice. */
off_t repeat_input_start(void);
/* Rewind standard input to @input, and discard this process's output until repeat_end(). */
bool repeat_begin(struct muting *muting, off_t input);
void repeat_end(struct muting *muting);

#endif
