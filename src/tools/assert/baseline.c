/* A block against its stored baseline. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/lock.h"
#include "tools/assert/settings.h"
#include "tools/assert/verdict.h"
#include "tools/baseline/baselines.h"
#include "tools/baseline/judgement.h"

#define PATH_SHOWN 6 /* the innermost callers */

static void add_event(struct steady_verdict *verdict, const char *name,
		      const struct steady_event_change *event)
{
	verdict_add(verdict, "expected: at most %g%% over the %s %s of the baseline \"%s\"\n",
		    event->limit, amount_text(event->before).text, event->event, name);
	verdict_add(verdict, "actual:   %s %s", amount_text(event->after).text, event->event);
	if (isfinite(event->percent))
		verdict_add(verdict, " (+%.2f%%)", event->percent);
	verdict_add(verdict, "\n");
}

/* Without calls, a culprit says no more than its row among the functions that grew. */
static void add_culprit(struct steady_verdict *verdict, const struct steady_culprit *culprit)
{
	size_t first = culprit->depth > PATH_SHOWN ? culprit->depth - PATH_SHOWN : 0;

	if (!culprit->callee && culprit->depth < 2)
		return;
	verdict_add(verdict, "culprit:  ");
	verdict_add_name(verdict, culprit->name);
	verdict_add(verdict, " ");
	for (size_t i = 0; culprit->reason[i]; i++) {
		if (i % 2)
			verdict_add_name(verdict, culprit->reason[i]);
		else
			verdict_add(verdict, "%s", culprit->reason[i]);
	}
	verdict_add(verdict, "\n");
	for (size_t i = first; culprit->depth > 1 && i < culprit->depth; i++) {
		verdict_add(verdict, "%s",
			    i > first ? " > "
			    : first   ? "          ... > "
				      : "          ");
		verdict_add_name(verdict, culprit->path[i]);
	}
	verdict_add(verdict, "%s", culprit->depth > 1 ? "\n" : "");
}

static void add_growth(struct steady_verdict *verdict, const struct steady_judgement *judgement)
{
	const struct steady_change *rows = judgement->functions;

	for (size_t i = 0; i < judgement->function_count && i < VERDICT_FUNCTIONS &&
			   rows[i].after > rows[i].before;
	     i++) {
		int width = (int)strlen(digits(rows[0].after - rows[0].before).text);
		struct digits growth = digits(rows[i].after - rows[i].before);

		verdict_add(verdict, "%s  %*s%s", i ? "" : "functions that grew:\n",
			    width + 1 - (int)strlen(growth.text), "+", growth.text);
		verdict_add_function(verdict, rows[i].name, rows[i].object);
	}
}

static void describe_failure(struct steady_verdict *verdict,
			     const struct steady_judgement *judgement)
{
	for (size_t i = 0; i < judgement->event_count; i++) {
		if (judgement->events[i]->outcome == STEADY_GATE_FAILED)
			add_event(verdict, judgement->name, judgement->events[i]);
	}
	for (size_t i = 0; i < judgement->culprit_count && i < VERDICT_CULPRITS; i++)
		add_culprit(verdict, judgement->culprits[i]);
	verdict_add_source(verdict, judgement->after);
	add_growth(verdict, judgement);
	verdict_add_profile(verdict, judgement->after, "costliest functions");
}

static void describe_record(struct steady_verdict *verdict,
			    const struct steady_judgement *judgement, const char *path)
{
	const struct steady_event_change *instructions = judgement->events[0];

	verdict_add(verdict, "recorded %s instructions as \"%s\" in %s",
		    amount_text(instructions->after).text, judgement->name, path);
	if (!isnan(instructions->before) && !judgement->kept)
		verdict_add(verdict, ", in place of %s", amount_text(instructions->before).text);
	verdict_add(verdict, "\n");
}

static void describe(struct steady_verdict *verdict, const struct steady_judgement *judgement,
		     const char *path, const char *how_to_update)
{
	bool failed = judgement->outcome == STEADY_GATE_FAILED;

	verdict_begin(verdict, failed ? STEADY_FAILED : STEADY_PASSED);
	if (judgement->outcome == STEADY_GATE_RECORDED) {
		describe_record(verdict, judgement, path);
		return;
	}
	if (failed)
		describe_failure(verdict, judgement);
	for (size_t i = 0; i < judgement->note_count; i++)
		verdict_add(verdict, "note: %s\n", judgement->notes[i]);
	if (failed && how_to_update)
		verdict_add(verdict, "If the rise is intended, %s.\n", how_to_update);
}

bool steady_expect_gate(struct steady_verdict *verdict, struct steady_baselines *baselines,
			const char *name, struct steady_cost *cost,
			const struct steady_rules *rules)
{
	struct steady_judgement *judgement;

	if (!verdict_needs(verdict, cost))
		return false;
	judgement = steady_gate_cost(baselines, name, cost, rules);
	if (!judgement)
		verdict_needs(verdict, NULL);
	else if (judgement->error)
		verdict_undecided(verdict,
				  rules && rules->update ? "cannot record" : "cannot compare",
				  judgement->error);
	else
		describe(verdict, judgement, baselines->path, rules ? rules->how_to_update : NULL);
	steady_judgement_free(judgement);
	return verdict->outcome == STEADY_PASSED;
}

static struct steady_rules rules_of(double limit, const char *how_to_update)
{
	return (struct steady_rules){ .size = sizeof(struct steady_rules),
				      .limit = limit,
				      .has_limit = limit != STEADY_DEFAULT_LIMIT,
				      .how_to_update = how_to_update };
}

bool steady_expect_baseline(struct steady_verdict *verdict, struct steady_baselines *baselines,
			    const char *name, struct steady_cost *cost, double limit,
			    const char *how_to_update)
{
	struct steady_rules rules = rules_of(limit, how_to_update);

	return steady_expect_gate(verdict, baselines, name, cost, &rules);
}

int steady_update_requested(struct steady_error *error)
{
	static const char *const answers[] = { "0",   "1",   "false", "true", "no",
					       "yes", "off", "on",    NULL };
	int answer = setting_choice("STEADYCOUNT_UPDATE", answers, error);

	return answer < 0 ? answer : answer % 2;
}

/* A file stays open, so that a suite reads it once, and a name that is recorded twice is seen. */
static struct steady_baselines *open_once(const char *path, struct steady_error *error)
{
	static ARRAY(struct steady_baselines *) files;
	struct steady_baselines *file;

	for (size_t i = 0; path && i < files.count; i++) {
		if (strcmp(files.items[i]->path, path) == 0)
			return files.items[i];
	}
	file = steady_baselines_open(path, error);
	if (!file || array_append(&files, file))
		return file;
	steady_baselines_close(file);
	error_no_memory(error);
	return NULL;
}

bool steady_expect_baseline_file(struct steady_verdict *verdict, const char *path, const char *name,
				 struct steady_cost *cost, double limit)
{
	struct steady_rules rules = rules_of(limit, "run with STEADYCOUNT_UPDATE=1");
	struct steady_baselines *file;
	struct steady_error why;
	int answer = steady_update_requested(&why);

	if (!verdict_needs(verdict, cost))
		return false;
	rules.update = answer > 0;
	library_lock();
	file = answer < 0 ? NULL : open_once(path, &why);
	if (!file) {
		verdict_undecided(verdict, "cannot compare", &why);
	} else if (steady_expect_gate(verdict, file, name, cost, &rules) &&
		   steady_baselines_save(file, &why) < 0) {
		baselines_forget(file);
		verdict_undecided(verdict, "cannot record", &why);
	}
	library_unlock();
	return verdict->outcome == STEADY_PASSED;
}
