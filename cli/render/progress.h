/* One line of progress on standard error, if that is a terminal and the work turns out slow. */
#ifndef CLI_RENDER_PROGRESS_H
#define CLI_RENDER_PROGRESS_H

#include <stddef.h>

/* Cheap enough for every step. @total is 0 if unknown. Messages and results erase the line. */
void progress_show(const char *what, size_t done, size_t total);
/* For one long call with no steps: show @what if it has not been erased in half a second. */
void progress_during(const char *what);
void progress_erase(void);

/* A command may write to the terminal, so this erases the line, except as below. */
void progress_before_command(void);
/*
 * Between these two, the output of commands is kept from the terminal, so a line can stay while
 * they run. Begin before redirecting standard error. If pairs nest, the outer text is shown.
 */
void progress_begin_muted(const char *format, ...) __attribute__((format(printf, 1, 2)));
void progress_end_muted(void);

/* Between commands that do write to the terminal: a whole line, which is never erased. */
void progress_announce(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The same for many steps, but only every few seconds. */
void progress_note(const char *what, size_t done, size_t total);

#endif
