/* A profile, in each format. */
#ifndef CLI_RENDER_PROFILE_H
#define CLI_RENDER_PROFILE_H

#include <steadycount/profile.h>

#include "render/view.h"
#include "json/values.h"

struct profile_rows {
	const struct steady_profile_row *items;
	size_t count;
	bool by_line;
};

/* Add "functions", a list of {name, object, instructions}; or "lines", with {file, line} too. */
void profile_json(json_t *json, const struct profile_rows *rows);
void profile_write_csv(FILE *out, const struct profile_rows *rows);
/* Show the first @top rows, and the rest as one, as shares of @total. */
void profile_write_table(const struct view *view, const struct profile_rows *rows, size_t top,
			 uint64_t total);
/* A paragraph on what a profile lacks, and the remedy. */
void profile_write_finding(const struct view *view, const struct steady_error *finding);

#endif
