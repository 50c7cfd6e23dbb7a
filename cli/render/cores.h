/* Calls by core, in each format. */
#ifndef CLI_RENDER_CORES_H
#define CLI_RENDER_CORES_H

#include <steadycount/cores.h>

#include "render/table.h"
#include "render/view.h"

#define CALL_PHASES (STEADY_PHASE_IDLE + 1) /* the later phases are not calls of the user's */

static inline bool known(uint64_t figure)
{
	return figure != STEADY_UNKNOWN;
}

/* The members of struct steady_sample, in order, under their names. A NULL name ends them. */
extern const struct sample_column {
	const char *name;
	size_t offset;
} sample_columns[];

/* @deadline_ns is 0 if there is none. */
void cores_write_text(const struct view *view, const struct steady_cores *cores,
		      uint64_t deadline_ns);
void cores_write_json(FILE *out, const struct steady_cores *cores, uint64_t deadline_ns);
void cores_write_html(FILE *out, const struct steady_cores *cores, uint64_t deadline_ns);

/* Return: how many calls took longer than @deadline_ns, or STEADY_UNKNOWN if that is 0. */
uint64_t cores_misses(const struct steady_calls *calls, uint64_t deadline_ns);
uint64_t cores_all_misses(const struct steady_cores *cores, uint64_t deadline_ns);
size_t cores_call_count(const struct steady_cores *cores);

/* What the text and the page share: see cores_rows.c. */

/* The calls of one phase on one core, or one slow call. Start with all zeros. */
struct cores_row {
	const struct steady_core *core;
	const struct steady_calls *calls;
	enum steady_phase phase;
	bool opens_core;		     /* it is the first row of its core */
	const struct steady_slow_call *slow; /* NULL for the calls of a phase */
	char heading[256];
	size_t next, next_slow;
};

bool cores_next_row(const struct steady_cores *cores, struct cores_row *row);
/* The rows that need explaining, then the slowest call that stands out for each cause. */
bool cores_next_notable(const struct steady_cores *cores, struct cores_row *row);
/* Return: one of the findings of @row, or NULL past the last. */
const struct steady_finding *cores_finding(const struct cores_row *row, size_t index);
const char *cores_phase_label(enum steady_phase phase);
uint64_t cores_longest_typical(const struct steady_cores *cores);
/* Return: the cause of most of @call's time beyond its base, which may be "unexplained". */
const char *cores_main_cause(const struct steady_slow_call *call);

/* @add_bar may be NULL, or else adds the last cell of each row. */
struct table *cores_time_table(const struct steady_cores *cores, uint64_t deadline_ns,
			       void (*add_bar)(struct table *table, const struct cores_row *row,
					       uint64_t longest));
struct table *cores_counter_table(const struct steady_cores *cores);
struct table *cores_event_table(const struct steady_cores *cores); /* NULL if none was counted */
struct table *cores_slowest_table(const struct steady_cores *cores, size_t most);

/* Each of these returns a sentence to free(), or NULL if there is nothing to say. */
char *cores_run_text(const struct steady_cores *cores);
char *cores_deadline_text(const struct steady_cores *cores, uint64_t deadline_ns);
char *cores_remainder_text(const struct cores_row *row);
/* There is one for each core, and then one for each event. */
char *cores_note_text(const struct steady_cores *cores, size_t index);

#endif
