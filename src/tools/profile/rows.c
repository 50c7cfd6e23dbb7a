#include <string.h>

#include "base/array.h"
#include "tools/profile/profile.h"

static int compare_text(const char *a, const char *b)
{
	return a == b ? 0 : strcmp(a ?: "", b ?: "");
}

int row_by_place(const void *left, const void *right)
{
	const struct steady_profile_row *a = left, *b = right;
	int order = compare_text(a->name, b->name) ?: compare_text(a->object, b->object);

	return order ?: compare_text(a->file, b->file) ?: COMPARE(a->line, b->line);
}

int row_by_cost(const void *left, const void *right)
{
	const struct steady_profile_row *a = left, *b = right;

	return COMPARE(b->instructions, a->instructions) ?: row_by_place(a, b);
}

size_t rows_merge(struct steady_profile_row *rows, size_t count)
{
	size_t kept = 0;

	if (count)
		qsort(rows, count, sizeof(*rows), row_by_place);
	for (size_t i = 0; i < count; i++) {
		if (kept && row_by_place(&rows[kept - 1], &rows[i]) == 0)
			rows[kept - 1].instructions += rows[i].instructions;
		else if (rows[i].instructions)
			rows[kept++] = rows[i];
	}
	return kept;
}
