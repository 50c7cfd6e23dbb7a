/* Call stacks for people: a tree of the costliest stacks, and a list of the costliest functions. */
#include "analysis/stat_stacks.h"

#include <string.h>

#include "base/array.h"
#include "render/message.h"
#include "render/table.h"

#define INDENT 2
#define MAX_INDENTED_DEPTH 24

struct stack_tables {
	struct steady_profile *profile;
	size_t event;		      /* that orders the rows */
	ARRAY(size_t) further_events; /* each with a column of inclusive costs */
	char *alignment;
};

ssize_t stacks_event_of(const struct steady_profile *profile, const struct stat_result *result,
			size_t index)
{
	const char *event = result->readings[index].event;
	struct steady_reading instructions;

	/* A profile calls them so, however the user spelled it. */
	if (steady_read(result->set, "instructions", &instructions) == 0 &&
	    strcmp(instructions.event, event) == 0)
		event = "instructions";
	return steady_profile_find_event(profile, event);
}

size_t stacks_main_event(const struct steady_profile *profile, const struct stat_result *result)
{
	for (size_t i = 0; i < result->count; i++) {
		ssize_t event = stacks_event_of(profile, result, i);

		if (event >= 0)
			return event;
	}
	return 0;
}

static struct table *begin_table(const struct stack_tables *tables, const char *title)
{
	struct table *table = table_new(tables->alignment);

	table_title(table, steady_profile_event(tables->profile, tables->event));
	table_title(table, "share");
	table_title(table, "self");
	table_title(table, "calls");
	for (size_t i = 0; i < tables->further_events.count; i++)
		table_title(table,
			    steady_profile_event(tables->profile, tables->further_events.items[i]));
	table_title(table, "object");
	table_title(table, title);
	return table;
}

/* Add all but the last column. */
static void add_costs(struct table *table, const struct stack_tables *tables,
		      const struct steady_function *costs)
{
	uint64_t total = steady_profile_totals(tables->profile)[tables->event];
	uint64_t inclusive = costs->inclusive[tables->event];

	table_text(table, text_count(inclusive).text);
	table_cell(table, "%s%%", text_decimal(100 * (double)inclusive / (double)total, 1).text);
	table_text(table, text_count(costs->self[tables->event]).text);
	table_text(table, costs->inlined ? "inlined"
			  : costs->calls ? text_count(costs->calls).text
					 : NULL);
	table_style(table, costs->inlined ? TEXT_DIM : TEXT_PLAIN);
	for (size_t i = 0; i < tables->further_events.count; i++)
		table_text(table,
			   text_count(costs->inclusive[tables->further_events.items[i]]).text);
	table_text(table, basename(costs->object));
	table_style(table, TEXT_DIM);
}

static void end_table(struct table *table, size_t left_out, const struct view *view)
{
	fputc('\n', view->out);
	table_finish(table, view->out, INDENT, view->colour);
	if (left_out)
		fprintf(view->out, "%*s(%s more)\n", INDENT, "", text_count(left_out).text);
}

/* A caller never costs less than its callee, so it comes first. */
static int by_inclusive(const void *left, const void *right, void *context)
{
	const struct steady_frame *a = *(void *const *)left, *b = *(void *const *)right;
	size_t event = *(size_t *)context;

	return COMPARE(b->inclusive[event], a->inclusive[event]) ?: COMPARE(a->index, b->index);
}

/* Depth first, with the costliest of a frame's callees first. */
static int in_tree_order(const void *left, const void *right, void *context)
{
	const struct steady_frame *a = *(void *const *)left, *b = *(void *const *)right;
	int shallower = COMPARE(a->depth, b->depth);

	while (a->depth > b->depth)
		a = a->caller;
	while (b->depth > a->depth)
		b = b->caller;
	while (a->caller != b->caller) {
		a = a->caller;
		b = b->caller;
	}
	return a == b ? shallower : by_inclusive(&a, &b, context);
}

static void add_frame(struct table *table, const struct stack_tables *tables,
		      const struct steady_frame *frame)
{
	add_costs(table, tables,
		  &(struct steady_function){ .object = frame->function->object,
					     .inlined = frame->inlined,
					     .calls = frame->calls,
					     .self = frame->self,
					     .inclusive = frame->inclusive });
	if (frame->depth <= MAX_INDENTED_DEPTH)
		table_cell(table, "%*s%s", INDENT * (int)frame->depth, "", frame->function->name);
	else
		table_cell(table, "%*zu %s", INDENT * (MAX_INDENTED_DEPTH + 1) - 1, frame->depth,
			   frame->function->name);
}

static void write_tree(struct stack_tables *tables, size_t count, size_t top,
		       const struct view *view)
{
	const struct steady_frame **frames = cli_need(calloc(count + 1, sizeof(void *)));
	struct table *table = begin_table(tables, "stack");
	size_t used = 0;

	for (size_t i = 0; i < count; i++) {
		frames[used] = steady_profile_frame(tables->profile, i);
		used += frames[used]->inclusive[tables->event] > 0;
	}
	top = top < used ? top : used;
	qsort_r(frames, used, sizeof(void *), by_inclusive, &tables->event);
	qsort_r(frames, top, sizeof(void *), in_tree_order, &tables->event);
	for (size_t i = 0; i < top; i++)
		add_frame(table, tables, frames[i]);
	end_table(table, used - top, view);
	free(frames);
}

static int by_self(const void *left, const void *right, void *context)
{
	const struct steady_function *a = *(void *const *)left, *b = *(void *const *)right;
	size_t event = *(size_t *)context;

	return COMPARE(b->self[event], a->self[event]) ?: COMPARE(a->index, b->index);
}

static void write_functions(struct stack_tables *tables, size_t top, const struct view *view)
{
	size_t count = steady_profile_function_count(tables->profile), used = 0;
	const struct steady_function **functions = cli_need(calloc(count + 1, sizeof(void *)));
	struct table *table = begin_table(tables, "function, by self cost");

	for (size_t i = 0; i < count; i++) {
		functions[used] = steady_profile_function(tables->profile, i);
		used += functions[used]->self[tables->event] > 0;
	}
	top = top < used ? top : used;
	qsort_r(functions, used, sizeof(void *), by_self, &tables->event);
	for (size_t i = 0; i < top; i++) {
		add_costs(table, tables, functions[i]);
		table_text(table, functions[i]->name);
	}
	end_table(table, used - top, view);
	free(functions);
}

void stacks_write_tables(struct steady_profile *profile, const struct stat_result *result,
			 size_t top, const struct view *view)
{
	struct stack_tables tables = { .profile = profile,
				       .event = stacks_main_event(profile, result) };
	ssize_t count = steady_profile_frame_count(profile);
	size_t numbers;

	if (count < 0)
		cli_out_of_memory();
	if (!steady_profile_totals(profile)[tables.event]) {
		fprintf(view->out, "\nNo stack has any %s.\n",
			steady_profile_event(profile, tables.event));
		return;
	}
	for (size_t i = 0; !result->default_events && i < result->count; i++) {
		ssize_t event = stacks_event_of(profile, result, i);

		if (event >= 0 && (size_t)event != tables.event && !stat_whole_of(result, i))
			cli_append(&tables.further_events, event);
	}
	numbers = 4 + tables.further_events.count;
	tables.alignment = cli_need(calloc(numbers + sizeof("ll"), 1));
	memset(tables.alignment, 'r', numbers);
	memcpy(tables.alignment + numbers, "ll", sizeof("ll"));
	write_tree(&tables, count, top, view);
	write_functions(&tables, top, view);
	free(tables.further_events.items);
	free(tables.alignment);
}
