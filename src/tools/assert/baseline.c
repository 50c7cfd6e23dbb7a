/* A block against its stored baseline. */
#include <errno.h>
#include <string.h>

#include "base/lock.h"
#include "tools/assert/settings.h"
#include "tools/assert/verdict.h"
#include "tools/baseline/baselines.h"
#include "tools/baseline/cost.h"

static void add_event(struct steady_verdict *verdict, const char *name,
		      const struct steady_change *event, double limit)
{
	verdict_add(verdict, "expected: at most %g%% over the %s %s of the baseline \"%s\"\n",
		    limit, digits(event->before).text, event->name, name);
	verdict_add(verdict, "actual:   %s %s", digits(event->after).text, event->name);
	if (event->before)
		verdict_add(verdict, " (+%.2f%%)",
			    100 * (double)(event->after - event->before) / (double)event->before);
	verdict_add(verdict, "\n");
}

static void add_growth(struct steady_verdict *verdict, const struct steady_comparison *comparison)
{
	const struct steady_change *rows = comparison->functions;

	for (size_t i = 0; i < comparison->function_count && i < VERDICT_FUNCTIONS &&
			   rows[i].after > rows[i].before;
	     i++) {
		int width = (int)strlen(digits(rows[0].after - rows[0].before).text);
		struct digits growth = digits(rows[i].after - rows[i].before);

		verdict_add(verdict, "%s  %*s%s", i ? "" : "functions that grew:\n",
			    width + 1 - (int)strlen(growth.text), "+", growth.text);
		verdict_add_function(verdict, rows[i].name, rows[i].object);
	}
}

static void describe(struct steady_verdict *verdict, const char *name, struct steady_cost *cost,
		     const struct steady_comparison *comparison)
{
	for (size_t i = 0; i < comparison->event_count; i++) {
		if (comparison->events[i].over_limit)
			add_event(verdict, name, &comparison->events[i], comparison->limit);
	}
	verdict_add_source(verdict, cost);
	add_growth(verdict, comparison);
	verdict_add_profile(verdict, cost, "costliest functions");
}

bool steady_expect_baseline(struct steady_verdict *verdict, struct steady_baselines *baselines,
			    const char *name, struct steady_cost *cost, double limit,
			    const char *how_to_update)
{
	struct steady_comparison *comparison = NULL;
	struct steady_cost *stored;
	struct steady_error why;

	if (!verdict_needs(verdict, cost))
		return false;
	stored = steady_baselines_find(baselines, name, cost, &why);
	if (stored)
		comparison = cost_compare(stored, cost, limit, false, &why);
	if (!comparison) {
		verdict_undecided(verdict, "cannot compare", &why);
		if (why.code == ENOENT && how_to_update)
			verdict_add(verdict, "To record it, %s.\n", how_to_update);
	} else {
		if (!verdict_begin(verdict, comparison->passed ? STEADY_PASSED : STEADY_FAILED))
			describe(verdict, name, cost, comparison);
		for (size_t i = 0; i < comparison->note_count; i++)
			verdict_add(verdict, "note: %s\n", comparison->notes[i]);
		if (!comparison->passed && how_to_update)
			verdict_add(verdict, "If the rise is intended, %s.\n", how_to_update);
	}
	steady_comparison_free(comparison);
	steady_cost_free(stored);
	return verdict->outcome == STEADY_PASSED;
}

static void record(struct steady_verdict *verdict, struct steady_baselines *baselines,
		   const char *name, struct steady_cost *cost)
{
	struct steady_error why;

	if (steady_baselines_put(baselines, name, cost, &why) < 0 ||
	    steady_baselines_save(baselines, &why) < 0) {
		baselines_forget(baselines);
		verdict_undecided(verdict, "cannot record", &why);
		return;
	}
	verdict_begin(verdict, STEADY_PASSED);
	verdict_add(verdict, "recorded %s instructions as \"%s\" in %s\n",
		    digits(steady_cost_instructions(cost)).text, name, baselines->path);
}

int steady_update_requested(struct steady_error *error)
{
	static const char *const answers[] = { "0",   "1",   "false", "true", "no",
					       "yes", "off", "on",    NULL };
	int answer = setting_choice("STEADYCOUNT_UPDATE", answers, error);

	return answer < 0 ? answer : answer % 2;
}

bool steady_expect_baseline_file(struct steady_verdict *verdict, const char *path, const char *name,
				 struct steady_cost *cost, double limit)
{
	static struct steady_baselines *latest; /* so that a suite reads its file once */
	struct steady_error why;
	int answer = steady_update_requested(&why);

	if (!verdict_needs(verdict, cost))
		return false;
	library_lock();
	if (answer >= 0 && (!latest || !path || strcmp(latest->path, path) != 0)) {
		steady_baselines_close(latest);
		latest = steady_baselines_open(path, &why);
	}
	if (answer < 0 || !latest)
		verdict_undecided(verdict, "cannot compare", &why);
	else if (answer)
		record(verdict, latest, name, cost);
	else
		steady_expect_baseline(verdict, latest, name, cost, limit,
				       "run with STEADYCOUNT_UPDATE=1");
	library_unlock();
	return verdict->outcome == STEADY_PASSED;
}
