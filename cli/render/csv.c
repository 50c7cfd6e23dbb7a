#include "render/csv.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static void begin_field(struct csv *csv)
{
	if (csv->in_row)
		fputc(',', csv->out);
	csv->in_row = true;
}

void csv_text(struct csv *csv, const char *text)
{
	bool quoted;

	begin_field(csv);
	if (!text || !*text)
		return;
	quoted = strpbrk(text, ",\"\r\n") != NULL;
	if (quoted)
		fputc('"', csv->out);
	if (strchr("=+-@\t\r", *text))
		fputc('\'', csv->out);
	for (; *text; text++) {
		if (*text == '"')
			fputc('"', csv->out);
		fputc(*text, csv->out);
	}
	if (quoted)
		fputc('"', csv->out);
}

void csv_count_if(struct csv *csv, bool known, uint64_t value)
{
	begin_field(csv);
	if (known)
		fprintf(csv->out, "%" PRIu64, value);
}

void csv_count(struct csv *csv, uint64_t value)
{
	csv_count_if(csv, true, value);
}

void csv_real(struct csv *csv, double value)
{
	begin_field(csv);
	if (isfinite(value))
		fprintf(csv->out, "%.12g", value);
}

void csv_end_row(struct csv *csv)
{
	fputc('\n', csv->out);
	csv->in_row = false;
}
