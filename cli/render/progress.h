/* One line of progress on standard error, if that is a terminal and the work turns out slow. */
#ifndef CLI_RENDER_PROGRESS_H
#define CLI_RENDER_PROGRESS_H

#include <stddef.h>

/* Cheap enough for every step. @total is 0 if unknown. Messages and results erase the line. */
void progress_show(const char *what, size_t done, size_t total);
/* Where a command shares the terminal: a whole line every few seconds, which is never erased. */
void progress_note(const char *what, size_t done, size_t total);
/* For one long call with no steps: show @what if it has not been erased in half a second. */
void progress_during(const char *what);
void progress_erase(void);

#endif
