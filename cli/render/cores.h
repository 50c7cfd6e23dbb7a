/* Calls by core, in each format. */
#ifndef CLI_RENDER_CORES_H
#define CLI_RENDER_CORES_H

#include <steadycount/cores.h>

#include "render/text.h"
#include "render/view.h"

void cores_write_text(const struct view *view, const struct steady_cores *cores);
void cores_write_json(FILE *out, const struct steady_cores *cores);
void cores_write_csv(FILE *out, const struct steady_cores *cores);
void cores_write_html(FILE *out, const struct steady_cores *cores);

/* What the text and the page share: see cores_rows.c. */

/* The calls of one phase on one core. Start with all zeros. */
struct cores_row {
	const struct steady_core *core;
	const struct steady_calls *calls;
	enum steady_phase phase;
	bool opens_core; /* it is the first row of its core */
	size_t next;
};

bool cores_next_row(const struct steady_cores *cores, struct cores_row *row);
/* Return: the next finding of @row, from *@index on, or NULL. */
const struct steady_finding *cores_next_finding(const struct cores_row *row, size_t *index);
/* Whether @row has findings, or time that needs explaining. */
bool cores_row_is_notable(const struct cores_row *row);
const char *cores_row_label(const struct cores_row *row);
uint64_t cores_longest_typical(const struct steady_cores *cores);

/* A column of figures. A cell is empty if this machine does not show it. */
struct cores_column {
	const char *heading;
	struct short_text (*cell)(const struct cores_row *row);
};

/* Each ends with a NULL heading. */
extern const struct cores_column cores_time_columns[], cores_account_columns[];

/* Each of these returns a sentence to free(), or NULL if there is nothing to say. */
char *cores_run_text(const struct steady_cores *cores);
char *cores_core_text(const struct steady_core *core);
char *cores_remainder_text(const struct cores_row *row);
/* Why event @index was not counted, unless an earlier event shares the reason. */
char *cores_uncounted_text(const struct steady_cores *cores, size_t index);

#endif
