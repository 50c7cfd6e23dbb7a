/* Merged results, in each format. */
#ifndef CLI_RENDER_MERGED_H
#define CLI_RENDER_MERGED_H

#include "command.h"
#include "merge.h"

void merged_write(const struct cli_call *call, const struct merge *merge);

#endif
