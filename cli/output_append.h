/* Adding a result to a file that holds others, for --append. */
#ifndef CLI_OUTPUT_APPEND_H
#define CLI_OUTPUT_APPEND_H

#include <stddef.h>

#include "render/view.h"

/*
 * Write @text, which begins a result in @view's format, to @fd, which is open for appending to the
 * regular file @path. Return: 0, or a negative errno value with no part of @text left in the file.
 */
int output_append(int fd, const char *path, const struct view *view, const char *text, size_t size);

#endif
