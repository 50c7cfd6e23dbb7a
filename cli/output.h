/* Delivering results to a standard stream or to the file named by -o. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "base/file.h"
#include "command.h"
#include "render/draft.h"

/*
 * For a command that reports as it goes: deliver what @call->view.out holds now. A file is emptied
 * at the first flush, unless --append was given. Return: 0, or CLI_UNMEASURED after a message.
 */
int cli_flush(struct cli_call *call);
/* The present height of the terminal that results go to. */
int cli_terminal_rows(void);

/*
 * For further files, such as a profile or a page. A regular file is replaced atomically; "-", a
 * pipe, a device and /dev/fd/N are written in place. Each prints a message if it fails.
 */
int cli_file_check(const char *path); /* before the work. Return: 0 or CLI_USAGE. */
/* Close and release @draft. Return: 0 or CLI_UNMEASURED. */
int cli_file_write(const char *path, struct draft *draft, enum file_durability durability);
/* Refuse an -o that names the file @path too, which need not exist yet. Return: 0 or CLI_USAGE. */
int cli_spare_file(const char *path);

/* Set up @call->view.out for -o @pattern or NULL. Return: 0, or CLI_USAGE after a message. */
int output_begin(struct cli_call *call, const char *pattern, bool append);
/* Deliver the rest. Return: @status, or CLI_UNMEASURED if it was 0 and the result was not saved. */
int output_end(struct cli_call *call, int status);

#endif
