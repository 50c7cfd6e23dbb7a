/* Comma-separated values, quoted as in RFC 4180. */
#ifndef CLI_RENDER_CSV_H
#define CLI_RENDER_CSV_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Start as { .out = stream }. */
struct csv {
	FILE *out;
	bool in_row;
};

/* NULL is an empty field. Text that a spreadsheet would take for a formula gets a "'" in front. */
void csv_text(struct csv *csv, const char *text);
void csv_count(struct csv *csv, uint64_t value);
void csv_count_if(struct csv *csv, bool known, uint64_t value); /* empty unless @known */
void csv_real(struct csv *csv, double value);			/* empty unless finite */
void csv_end_row(struct csv *csv);

#endif
