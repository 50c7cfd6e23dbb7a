/* Rows of instructions by function and by line. */
#include <errno.h>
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

static bool fill_table(struct profile_table *table, const struct call_tree *tree, size_t event,
		       bool by_line)
{
	struct pair_map known = { 0 };
	uint32_t *hosts = calloc(tree->nodes.count, sizeof(*hosts));
	bool fine = hosts;

	table->rows.count = 0;
	for (size_t i = 1; fine && i < tree->nodes.count; i++) {
		const struct tree_node *node = &tree->nodes.items[i];
		const struct tree_name *name = tree->names.items[call_tree_host(tree, hosts, i)];
		uint32_t place = by_line && node->kind == TREE_LINE ? node->place : 0, *row;
		uint64_t count = call_tree_counts(tree, i)[event];

		if (!count)
			continue;
		row = pair_map_at(&known, name->index, place);
		fine = row && (*row || array_append(&table->rows, name->text, name->object,
						    call_tree_file(tree, place),
						    tree->places.items[place].line, 0));
		if (fine) {
			*row = *row ?: table->rows.count;
			table->rows.items[*row - 1].instructions += count;
		}
	}
	free(known.slots);
	free(hosts);
	array_sort(&table->rows, row_by_cost);
	return fine;
}

int steady_profile_rows(struct steady_profile *profile, enum steady_profile_by by,
			const struct steady_profile_row **rows, size_t *count)
{
	ssize_t event = steady_profile_find_event(profile, "instructions");
	struct profile_table *table;

	if (event < 0 || (by != STEADY_BY_FUNCTION && by != STEADY_BY_LINE))
		return -EINVAL;
	table = &profile->tables[by];
	if (!table->ready) {
		const struct call_tree *tree = profile_tree(profile, by == STEADY_BY_LINE);

		table->ready = tree && fill_table(table, tree, event, by == STEADY_BY_LINE);
	}
	if (!table->ready)
		return -ENOMEM;
	*rows = table->rows.items;
	*count = table->rows.count;
	return 0;
}
