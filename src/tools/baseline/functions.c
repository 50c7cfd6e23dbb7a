/* A cost's profile, and its instructions by function. */
#include <errno.h>
#include <string.h>

#include "base/error.h"
#include "tools/baseline/cost.h"
#include "tools/baseline/summary.h"
#include "tools/profile/profile.h"

/* The most that store() can need. What it leaves of a long list is never touched. */
static size_t room_to_store(const char *text)
{
	return strlen(text) * strlen("\\xNN") + 1;
}

static char *store(char **space, const char *text)
{
	char *storable = text_storable(text), *stored = *space;

	*space = stpcpy(stored, storable ?: "") + 1;
	free(storable);
	return stored;
}

static int copy_rows(struct row_list *list, const struct steady_profile_row *rows, size_t count)
{
	size_t size = count * sizeof(*rows) + 1;
	struct steady_profile_row *copies;
	char *space;

	for (size_t i = 0; i < count; i++)
		size += room_to_store(rows[i].name ?: "") + room_to_store(rows[i].object ?: "");
	copies = malloc(size);
	if (!copies)
		return -ENOMEM;
	space = (char *)(copies + count);
	for (size_t i = 0; i < count; i++) {
		copies[i] = (struct steady_profile_row){ .instructions = rows[i].instructions };
		copies[i].name = store(&space, rows[i].name ?: "");
		copies[i].object = store(&space, rows[i].object ?: "");
	}
	free(list->items);
	*list = (struct row_list){ copies, count };
	return 0;
}

static void take_from(uint64_t *value, uint64_t amount)
{
	*value -= amount < *value ? amount : *value;
}

/* Take out the overhead, add up rows of one function, and put the costliest first. */
static void finish_rows(struct steady_cost *cost)
{
	struct row_list *list = &cost->functions;

	list->count = rows_merge(list->items, list->count);
	for (size_t i = 0; i < cost->overhead.count; i++) {
		const struct steady_profile_row *extra = &cost->overhead.items[i];
		struct steady_profile_row *row =
			bsearch(extra, list->items, list->count, sizeof(*row), row_by_place);

		if (row)
			take_from(&row->instructions, extra->instructions);
	}
	cost->overhead.count = 0;
	qsort(list->items, list->count, sizeof(*list->items), row_by_cost);
	while (list->count && !list->items[list->count - 1].instructions)
		list->count--;
}

static int rows_of_profile(struct row_list *list, struct steady_profile *profile)
{
	const struct steady_profile_row *rows;
	size_t count;

	return steady_profile_rows(profile, STEADY_BY_FUNCTION, &rows, &count)
		       ?: copy_rows(list, rows, count);
}

static int rows_of_summary(struct row_list *list, const json_t *summary)
{
	size_t count;
	struct steady_profile_row *rows = summary_rows(summary, &count);
	int ret = rows ? copy_rows(list, rows, count) : -ENOMEM;

	free(rows);
	return ret;
}

int steady_cost_functions(struct steady_cost *cost, const struct steady_profile_row **rows,
			  size_t *count)
{
	int ret = 0;

	if (cost && !cost->functions.items && (cost->profile || cost->summary)) {
		ret = cost->profile ? rows_of_profile(&cost->functions, cost->profile)
				    : rows_of_summary(&cost->functions, cost->summary);
		if (ret == 0)
			finish_rows(cost);
	}
	*rows = cost ? cost->functions.items : NULL;
	*count = cost ? cost->functions.count : 0;
	return ret;
}

int steady_cost_set_functions(struct steady_cost *cost, const struct steady_profile_row *rows,
			      size_t count)
{
	struct row_list list = { 0 };
	int ret = cost ? copy_rows(&list, rows, count) : -EINVAL;

	if (ret == 0) {
		steady_cost_set_profile(cost, NULL);
		cost->functions = list;
		finish_rows(cost);
	}
	return ret;
}

struct steady_profile *steady_cost_profile(struct steady_cost *cost)
{
	return cost ? cost->profile : NULL;
}

void steady_cost_set_profile(struct steady_cost *cost, struct steady_profile *profile)
{
	if (!cost) {
		steady_profile_free(profile);
		return;
	}
	/* Only the profile that was measured knows which files ran. */
	if (cost->references) {
		steady_cost_get(cost, STEADY_LIBC);
		steady_cost_get(cost, STEADY_COMPILER);
	}
	steady_profile_free(cost->profile);
	json_decref(cost->summary);
	free(cost->functions.items);
	cost->profile = profile;
	cost->summary = NULL;
	cost->functions = (struct row_list){ 0 };
	cost->overhead.count = cost->unlisted_bound = 0;
}

void steady_cost_only(struct steady_cost *cost, const char *function)
{
	struct steady_profile *narrow = NULL;

	if (steady_cost_error(cost))
		return;
	if (!cost->profile)
		error_set(&cost->error, ENODATA, "no-stacks", "no call stacks were kept");
	else if (steady_cost_set(cost, STEADY_ONLY, function) < 0)
		error_no_memory(&cost->error);
	else
		narrow = steady_profile_only(cost->profile, function, &cost->error);
	cost->measured = narrow && steady_profile_check_complete(narrow, &cost->error) == 0;
	for (size_t i = 0; narrow && i < cost->events.count; i++) {
		struct event_count *count = &cost->events.items[i];
		ssize_t index = steady_profile_find_event(narrow, count->event);

		/* A peak is no sum of parts. */
		if (index >= 0 && !event_is(count->event, "peak-heap-bytes"))
			count->value = steady_profile_totals(narrow)[index];
		else if (!count->fault && !(count->fault = strdup("not split by function")))
			cost->measured = !error_no_memory(&cost->error);
	}
	if (narrow)
		steady_cost_set_profile(cost, narrow);
}

void steady_cost_subtract(struct steady_cost *cost, struct steady_cost *overhead)
{
	const struct steady_profile_row *rows;
	size_t count;

	if (steady_cost_error(cost) || steady_cost_error(overhead))
		return;
	for (size_t i = 0; i < cost->events.count; i++) {
		const struct event_count *extra =
			cost_counted(overhead, cost->events.items[i].event);

		take_from(&cost->events.items[i].value, extra ? extra->value : 0);
	}
	if (cost->overhead.count)
		steady_cost_functions(cost, &rows, &count);
	if (steady_cost_functions(overhead, &rows, &count) == 0 &&
	    copy_rows(&cost->overhead, rows, count) == 0 && cost->functions.items)
		finish_rows(cost);
}
