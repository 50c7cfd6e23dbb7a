/* Two costs side by side: whether the later passes, which functions changed, and what else did. */
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "tools/baseline/cost.h"

#define LARGE_FALL 5.0 /* percent */
/* A few more iterations are no regression in a program that hardly copies. */
#define INSTRUCTIONS_PER_ITERATION 100
#define MAX_NOTES (CONDITION_COUNT + 4)

struct comparison {
	struct steady_comparison public;
	struct steady_change events[2];
	ARRAY(struct steady_change) functions;
	char *notes[MAX_NOTES];
	bool out_of_memory;
};

__attribute__((format(printf, 2, 3))) static void note(struct comparison *comparison,
						       const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (vasprintf(&comparison->notes[comparison->public.note_count], format, arguments) < 0)
		comparison->out_of_memory = true;
	else
		comparison->public.note_count++;
	va_end(arguments);
}

static void add_event(struct comparison *comparison, const char *name, uint64_t before,
		      uint64_t after, uint64_t least_base)
{
	double base = (double)(before > least_base ? before : least_base);
	/* Dividing rounds as the limit's own digits did, so that exactly the limit passes. */
	bool over =
		after > before && (double)(after - before) * 100 / base > comparison->public.limit;

	comparison->events[comparison->public.event_count++] = (struct steady_change){
		.name = name, .before = before, .after = after, .over_limit = over
	};
	comparison->public.passed &= !over;
}

static bool is_translated(const struct steady_cost *cost)
{
	return strcmp(cost->conditions[STEADY_COUNTED_BY] ?: "",
		      steady_source_name(STEADY_SOURCE_TRANSLATOR)) == 0;
}

static bool has_fixed_cpu(const struct steady_cost *cost)
{
	const char *profile = cost->conditions[STEADY_CPU_PROFILE];

	return profile && !cost_is_host_profile(profile);
}

static void add_events(struct comparison *comparison, const struct steady_cost *before,
		       const struct steady_cost *after)
{
	double fall = 100 - 100 * (double)after->instructions / (double)(before->instructions ?: 1);

	add_event(comparison, "instructions", before->instructions, after->instructions, 0);
	if (before->has_rep_iterations && after->has_rep_iterations)
		add_event(comparison, "rep-iterations", before->rep_iterations,
			  after->rep_iterations, before->instructions / INSTRUCTIONS_PER_ITERATION);
	else if (before->has_rep_iterations || after->has_rep_iterations)
		note(comparison, "Only one side counted rep-iterations, so they are not compared.");
	else if (is_translated(after))
		note(comparison,
		     "Neither side counted rep-iterations, so a bigger copy is missed.");
	if (before->instructions && fall > LARGE_FALL && fall > comparison->public.limit)
		note(comparison,
		     "Instructions fell by %.1f%%. Check that the work is still done; if it is, "
		     "record the lower count, or a later regression can hide in the gap.",
		     fall);
}

static void add_conditions(struct comparison *comparison, struct steady_cost *before,
			   struct steady_cost *after)
{
	if (before->unstable || after->unstable)
		note(comparison, "A result was saved without --stable, so its count may vary.");
	for (int i = KEY_COUNT; i < CONDITION_COUNT; i++) {
		const char *old = steady_cost_get(before, i);
		const char *now = old ? steady_cost_get(after, i) : NULL;

		if (now && strcmp(old, now) != 0)
			note(comparison, "The %s differs: it was \"%s\", and is now \"%s\".",
			     condition_names[i].noun, old, now);
	}
}

static int by_name(const void *left, const void *right)
{
	const struct steady_change *a = left, *b = right;

	return strcmp(a->name, b->name) ?: strcmp(a->object, b->object);
}

static int by_growth(const void *left, const void *right)
{
	const struct steady_change *a = left, *b = right;

	return COMPARE((int64_t)(b->after - b->before), (int64_t)(a->after - a->before))
		       ?: by_name(a, b);
}

/* Return: whether @cost has any functions. */
static bool add_side(struct comparison *comparison, struct steady_cost *cost, bool is_before)
{
	const struct steady_profile_row *rows;
	size_t count;
	bool fine = steady_cost_functions(cost, &rows, &count) == 0;

	for (size_t i = 0; fine && i < count; i++)
		fine = array_append(&comparison->functions, .name = rows[i].name,
				    .object = basename(rows[i].object),
				    .before = is_before ? rows[i].instructions : 0,
				    .after = is_before ? 0 : rows[i].instructions);
	comparison->out_of_memory |= !fine;
	return count;
}

/* Whether just two rows share a name, one from each side: then the file was only renamed. */
static bool is_lone_pair(const struct steady_change *all, size_t count, size_t second)
{
	const struct steady_change *row = &all[second];

	return strcmp(row[-1].name, row->name) == 0 && !row[-1].before != !row->before &&
	       (second < 2 || strcmp(row[-2].name, row->name) != 0) &&
	       (second + 1 == count || strcmp(row[1].name, row->name) != 0);
}

/* Return: how many rows are left once both sides of each function are in one. */
static size_t join_sides(struct steady_change *all, size_t count)
{
	size_t kept = 0;

	for (size_t i = 1; i < count; i++) {
		if (is_lone_pair(all, count, i))
			all[i].object = all[i - 1].object = all[all[i].after ? i : i - 1].object;
	}
	for (size_t i = 0; i < count; i++) {
		if (kept && by_name(&all[kept - 1], &all[i]) == 0) {
			all[kept - 1].before += all[i].before;
			all[kept - 1].after += all[i].after;
		} else {
			all[kept++] = all[i];
		}
	}
	return kept;
}

/* Return: whether the function is known to have changed. */
static bool settle(struct steady_change *change, const struct steady_cost *before,
		   const struct steady_cost *after)
{
	if (!change->before && before->unlisted_bound) {
		change->before = before->unlisted_bound;
		change->before_is_bound = true;
		return change->after > change->before;
	}
	return change->after != change->before && (change->after || !after->unlisted_bound);
}

static void add_functions(struct comparison *comparison, struct steady_cost *before,
			  struct steady_cost *after)
{
	bool had = add_side(comparison, before, true), has = add_side(comparison, after, false);
	struct steady_change *all = comparison->functions.items;
	size_t joined;

	if (!had || !has || !all) {
		if (!comparison->public.passed)
			note(comparison, "Functions are named only if both sides have a profile, "
					 "as from stat --by function.");
		return;
	}
	array_sort(&comparison->functions, by_name);
	joined = join_sides(all, comparison->functions.count);
	comparison->functions.count = 0;
	for (size_t i = 0; i < joined; i++) {
		if (settle(&all[i], before, after))
			all[comparison->functions.count++] = all[i];
	}
	array_sort(&comparison->functions, by_growth);
	comparison->public.functions = all;
	comparison->public.function_count = comparison->functions.count;
}

static int check_comparable(const struct steady_cost *before, const struct steady_cost *after,
			    double limit, struct steady_error *error)
{
	const struct steady_error *why = steady_cost_error(before) ?: steady_cost_error(after);

	if (why) {
		if (error)
			*error = *why;
		return -ENODATA;
	}
	if (!isfinite(limit) || limit < 0)
		return error_set(error, EINVAL, "bad-limit",
				 "the limit must be a percentage of 0 or more, not %g", limit);
	for (int i = 0; i < KEY_COUNT; i++) {
		const char *old = before->conditions[i], *now = after->conditions[i];

		/* A plain stat records no profile, and --stable alone moves a count by percents. */
		if (i == STEADY_CPU_PROFILE && has_fixed_cpu(before) != has_fixed_cpu(after)) {
			old = old ?: "not fixed";
			now = now ?: "not fixed";
		}
		if (old && now && strcmp(old, now) != 0) {
			error_set(error, ENODATA, "not-comparable",
				  "the counts are not comparable: the %s was %s, and is now %s",
				  condition_names[i].noun, old, now);
			error_set_remedy(error,
					 "measure both with --stable, on one kind of machine");
			return -ENODATA;
		}
	}
	return 0;
}

struct steady_comparison *cost_compare(struct steady_cost *before, struct steady_cost *after,
				       double limit, bool with_functions,
				       struct steady_error *error)
{
	struct comparison *comparison;

	if (check_comparable(before, after, limit, error) < 0)
		return NULL;
	comparison = calloc(1, sizeof(*comparison));
	if (!comparison) {
		error_no_memory(error);
		return NULL;
	}
	comparison->public = (struct steady_comparison){
		.passed = true,
		.limit = limit,
		.events = comparison->events,
		.notes = (const char *const *)comparison->notes,
	};
	add_events(comparison, before, after);
	add_conditions(comparison, before, after);
	if (with_functions || !comparison->public.passed)
		add_functions(comparison, before, after);
	if (!comparison->out_of_memory)
		return &comparison->public;
	steady_comparison_free(&comparison->public);
	error_no_memory(error);
	return NULL;
}

struct steady_comparison *steady_compare(struct steady_cost *before, struct steady_cost *after,
					 double limit, struct steady_error *error)
{
	return cost_compare(before, after, limit, true, error);
}

void steady_comparison_free(struct steady_comparison *public)
{
	struct comparison *comparison = (struct comparison *)public;

	if (!comparison)
		return;
	for (size_t i = 0; i < public->note_count; i++)
		free(comparison->notes[i]);
	free(comparison->functions.items);
	free(comparison);
}
