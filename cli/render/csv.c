#include "render/csv.h"

#include <inttypes.h>
#include <math.h>

#include "base/csv.h"

static void begin_field(struct csv *csv)
{
	if (csv->in_row)
		fputc(',', csv->out);
	csv->in_row = true;
}

void csv_text(struct csv *csv, const char *text)
{
	begin_field(csv);
	csv_write_text(csv->out, text);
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
