/* Where a result is written, and in what form. */
#ifndef CLI_RENDER_VIEW_H
#define CLI_RENDER_VIEW_H

#include <stdbool.h>
#include <stdio.h>

enum cli_format {
	CLI_TABLE = 0,
	CLI_JSON = 1 << 0,
	CLI_CSV = 1 << 1,
	CLI_MARKDOWN = 1 << 2,
	CLI_PERF_COLUMNS = 1 << 3, /* those of stat -x, which have no heading */
};

struct view {
	FILE *out;
	enum cli_format format;
	bool terminal, colour; /* of where @out is going */
	int width;	       /* of that terminal; 0 if there is none */
};

#endif
