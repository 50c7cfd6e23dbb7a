/* Two costs side by side: whether the later passes, and what else is worth saying. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "tools/baseline/judgement.h"

/* In percent. */
#define LARGE_FALL 5.0
#define MODEL_LIMIT 10.0 /* a new link order alone moves a cache's misses */
#define MOVED 5.0	 /* an event that is not judged is shown from here */
/* What taking turns can move a count by, if it only changes the sizes of reads from a pipe. */
#define CHILDREN_SHIFT 5.0

/* A few first touches of a page, or misses of cold code, stay below this. */
#define LEAST_CYCLE_RISE 50000.0
/* Slow instructions and chains do not depend on addresses, so far less of them is no accident. */
#define LEAST_CODE_CYCLE_RISE 1000.0
/* A model's other events are shown only if they moved by this much. */
#define LEAST_MODEL_MOVE 1000.0
/* A handful of runs seldom shows the whole range. */
#define SPREAD_MARGIN 1.5

const char *steady_gate_events(void)
{
	return STEADY_COST_EVENTS
		",model-cycles,model-cycles-issue,model-cycles-slow,"
		"model-cycles-chains,model-cycles-branches,model-cycles-caches,model-cycles-pages,"
		"model-cycles-syscalls,model-l1d-misses,model-l1i-misses,model-llc-misses,"
		"model-branch-misses,syscalls,allocations,allocated-bytes";
}

static bool has_prefix(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Return: the last of the rules' limits for @event, preferring one with a percentage; or NULL. */
static const struct steady_limit *limit_for(const struct steady_rules *rules, const char *event)
{
	const struct steady_limit *found = NULL;

	for (size_t i = 0; i < rules->limit_count; i++) {
		if (event_is(rules->limits[i].event, event) &&
		    (!found || rules->limits[i].percent >= 0))
			found = &rules->limits[i];
	}
	return found;
}

static bool models_differ(const struct steady_judgement *judgement)
{
	const char *old = judgement->before ? judgement->before->conditions[STEADY_MODEL] : NULL;
	const char *now = judgement->after ? judgement->after->conditions[STEADY_MODEL] : NULL;

	return old && now && strcmp(old, now) != 0;
}

static bool is_judged(const struct judgement *judgement, const char *event)
{
	const struct steady_judgement *public = &judgement->public;

	if (has_prefix(event, "model-") && models_differ(public))
		return false;
	if (event_is(event, MODEL_CYCLES))
		return cost_ran_stable(public->after ?: public->before) &&
		       cost_ran_stable(public->before ?: public->after);
	return event_is(event, INSTRUCTIONS) || event_is(event, REP_ITERATIONS) ||
	       limit_for(&judgement->rules, event);
}

/* Return: whether the user chose @limit. */
static bool choose_limit(const struct steady_rules *rules, const char *event, double *limit)
{
	const struct steady_limit *own = limit_for(rules, event);

	if (own && own->percent >= 0) {
		*limit = own->percent;
		return true;
	}
	*limit = rules->has_limit ? rules->limit : STEADY_DEFAULT_LIMIT;
	if (!has_prefix(event, "model-") || *limit >= MODEL_LIMIT)
		return rules->has_limit;
	*limit = MODEL_LIMIT;
	return false;
}

static double total_rise(const struct judgement *judgement,
			 const struct steady_event_change *change)
{
	return (change->after - change->before) * (double)judgement->public.after->iterations;
}

/* Return: how much more one iteration has of @event; 0 unless both sides counted it. */
static double rise_of(const struct steady_judgement *judgement, const char *event)
{
	const struct event_count *old = cost_counted(judgement->before, event),
				 *now = cost_counted(judgement->after, event);

	return old && now ? cost_per_iteration(judgement->after, now) -
				    cost_per_iteration(judgement->before, old)
			  : 0;
}

/* Return: whether @cycles may be over their limit only because code or data has moved in memory. */
static bool is_too_small(const struct judgement *judgement,
			 const struct steady_event_change *cycles)
{
	const struct steady_judgement *public = &judgement->public;
	double in_code = rise_of(public, CYCLE_CAUSE_PREFIX "slow") +
			 rise_of(public, CYCLE_CAUSE_PREFIX "chains");

	return total_rise(judgement, cycles) < LEAST_CYCLE_RISE &&
	       (in_code * (double)public->after->iterations < LEAST_CODE_CYCLE_RISE ||
		in_code * 100 <= cycles->limit * cycles->before);
}

/* Return: how much of the @rise of @change, in percent, the new alignment of buffers may explain.
 */
static double alignment_share(struct judgement *judgement, const struct steady_event_change *change,
			      double rise)
{
	if (!event_is(change->event, INSTRUCTIONS))
		return 0;
	double share = rise * alignment_rise(judgement) / (change->after - change->before);

	return fmin(ceil(share * 100) / 100, MAX_SPREAD);
}

static void decide(struct judgement *judgement, struct steady_event_change *change)
{
	double least = cost_least_base(judgement->public.before, change->event);
	/* Dividing rounds as the limit's own digits did, so that exactly the limit passes. */
	double rise = (change->after - change->before) * 100 / fmax(change->before, least);
	bool chosen = choose_limit(&judgement->rules, change->event, &change->limit);

	if (!chosen && change->spread > 0)
		change->limit = ceil((change->limit + SPREAD_MARGIN * change->spread) * 100) / 100;
	if (change->after <= change->before || rise <= change->limit)
		return;
	if (event_is(change->event, MODEL_CYCLES) && is_too_small(judgement, change)) {
		judgement_note(judgement, "A rise of under %s model-cycles in all is not judged.",
			       amount_text(LEAST_CYCLE_RISE).text);
		return;
	}
	double aligned = alignment_share(judgement, change, rise);

	if (rise > change->limit + aligned + (chosen ? change->spread : 0)) {
		change->outcome = STEADY_GATE_FAILED;
		return;
	}
	if (aligned > 0)
		judgement_note(
			judgement,
			"Of the rise in instructions, %g%% is in string routines that were called "
			"as often as before. A buffer's new alignment can do that, so it counts "
			"as noise.",
			aligned);
	if (chosen) {
		change->spread += aligned;
		change->outcome = STEADY_GATE_UNDECIDED;
	} else {
		change->limit += aligned;
	}
}

static bool has_moved(const struct judgement *judgement, const struct steady_event_change *change)
{
	const struct event_count *cycles = cost_counted(judgement->public.before, MODEL_CYCLES);
	double size = fabs(total_rise(judgement, change));

	if (fabs(change->percent) <= MOVED + SPREAD_MARGIN * change->spread)
		return false;
	/* A cause matters by its share of the whole. */
	if (cycles && has_prefix(change->event, CYCLE_CAUSE_PREFIX))
		return size >= LEAST_CYCLE_RISE &&
		       fabs(change->after - change->before) * 100 >
			       MOVED * cost_per_iteration(judgement->public.before, cycles);
	if (event_is(change->event, MODEL_CYCLES))
		return size >= LEAST_CYCLE_RISE;
	return size >= LEAST_MODEL_MOVE || !has_prefix(change->event, "model-");
}

/* Either count may be NULL. */
static void add_event(struct judgement *judgement, const struct event_count *before,
		      const struct event_count *after)
{
	const struct steady_judgement *public = &judgement->public;
	struct steady_event_change change = {
		.event = (after ?: before)->event,
		.before = before ? cost_per_iteration(public->before, before) : NAN,
		.after = after ? cost_per_iteration(public->after, after) : NAN,
		.spread = fmax(before ? before->spread : 0, after ? after->spread : 0),
		.outcome = STEADY_GATE_PASSED,
	};

	change.judged = is_judged(judgement, change.event);
	if (change.after != change.before)
		change.percent = (change.after - change.before) * 100 / change.before;
	if (before && after && change.judged)
		decide(judgement, &change);
	else if (before && after)
		change.moved = has_moved(judgement, &change);
	judgement->out_of_memory |= !array_append(
		&judgement->events, judgement_copy(judgement, &change, sizeof(change)));
}

static void note_other_threads(struct judgement *judgement)
{
	const struct steady_cost *cost = judgement->public.after;

	if (cost && cost->conditions[STEADY_ONLY] &&
	    cost->variations & (STEADY_SAW_THREADS | STEADY_SAW_CHILDREN))
		judgement_note(judgement,
			       "Work that %s hands to another thread or program is not judged. A "
			       "span around the call would take it in.",
			       cost->conditions[STEADY_ONLY]);
}

void judge_alone(struct judgement *judgement)
{
	const struct steady_cost *after = judgement->public.after;
	const struct steady_cost *cost = after ?: judgement->public.before;

	for (size_t i = 0; !steady_cost_error(cost) && i < cost->events.count; i++) {
		const struct event_count *count = &cost->events.items[i];

		if (!count->fault)
			add_event(judgement, after ? NULL : count, after ? count : NULL);
	}
	note_other_threads(judgement);
}

/* Instructions come first, whatever order the user gave. */
static void add_events(struct judgement *judgement)
{
	const struct steady_cost *before = judgement->public.before,
				 *after = judgement->public.after;

	add_event(judgement, cost_find(before, INSTRUCTIONS), cost_find(after, INSTRUCTIONS));
	for (size_t i = 0; i < after->events.count; i++) {
		const struct event_count *now = &after->events.items[i];
		const struct event_count *old = cost_counted(before, now->event);

		if (old && !now->fault && !event_is(now->event, INSTRUCTIONS))
			add_event(judgement, old, now);
	}
}

/* Return: the first event with the worst outcome. */
static const struct steady_event_change *worst_event(const struct judgement *judgement)
{
	const struct steady_event_change *worst = judgement->events.items[0];

	for (size_t i = 1; i < judgement->events.count; i++) {
		if (judgement->events.items[i]->outcome < worst->outcome)
			worst = judgement->events.items[i];
	}
	return worst;
}

static void note_uncompared(struct judgement *judgement)
{
	struct steady_cost *before = judgement->public.before, *after = judgement->public.after;
	const struct event_count *cycles = cost_find(after, MODEL_CYCLES);
	bool had = cost_counted(before, REP_ITERATIONS), has = cost_counted(after, REP_ITERATIONS);

	if (had != has)
		judgement_note(judgement,
			       "Only one side counted rep-iterations, so they are not compared.");
	else if (!has && strcmp(after->conditions[STEADY_COUNTED_BY] ?: "",
				steady_source_name(STEADY_SOURCE_TRANSLATOR)) == 0)
		judgement_note(judgement,
			       "Neither side counted rep-iterations, so a bigger copy is missed.");
	if (models_differ(&judgement->public))
		judgement_note(judgement,
			       "The models' events are not judged until this is recorded again.");
	if (cycles && cycles->fault && cost_counted(before, MODEL_CYCLES))
		judgement_note(judgement, "The model-cycles are not compared, as they are \"%s\".",
			       cycles->fault);
}

static void note_fall(struct judgement *judgement)
{
	const struct steady_event_change *instructions = judgement->events.items[0];
	double fall = -instructions->percent;

	if (fall > LARGE_FALL && fall > instructions->limit && !judgement->rules.update &&
	    worst_event(judgement)->outcome == STEADY_GATE_PASSED)
		judgement_note(
			judgement,
			"Instructions fell by %.1f%%. Check that the work is still done; if it "
			"is, record the lower count, or a later regression can hide in the gap.",
			fall);
}

static void note_conditions(struct judgement *judgement)
{
	struct steady_cost *before = judgement->public.before, *after = judgement->public.after;

	if (before->unstable || after->unstable)
		judgement_note(judgement,
			       "A result was saved without --stable, so its count may vary.");
	for (int i = MACHINE_KEY_COUNT; i < CONDITION_COUNT; i++) {
		const char *old = steady_cost_get(before, i) ?: i == STEADY_SEED ? "none" : NULL;
		const char *now = old ? steady_cost_get(after, i) : NULL;

		if (old && i == STEADY_SEED)
			now = now ?: "none";
		if (now && strcmp(old, now) != 0)
			judgement_note(judgement,
				       "The %s differs: it was \"%s\", and is now \"%s\".",
				       condition_names[i].noun, old, now);
	}
}

static void note_noise(struct judgement *judgement)
{
	const struct steady_cost *before = judgement->public.before,
				 *after = judgement->public.after;
	const struct steady_event_change *instructions = judgement->events.items[0];
	double limit;

	if (judgement->rules.update)
		return;
	if (instructions->spread > 0 && !choose_limit(&judgement->rules, INSTRUCTIONS, &limit))
		judgement_note(judgement,
			       "The limit is widened from %g%% to %g%%, as instructions spread by "
			       "%g%% between runs.",
			       limit, instructions->limit, instructions->spread);
	if (!before->runs && !after->runs &&
	    (before->variations | after->variations) & (STEADY_SAW_THREADS | STEADY_SAW_CLOCKS))
		judgement_note(judgement,
			       "The program used threads or clocks, and its spread was not "
			       "measured, so a small change may be noise.");
}

/* Return: what to look for, where the name of a @cause of model-cycles does not say it. */
static const char *explain_cause(const char *cause)
{
	if (strcmp(cause, "issue") == 0)
		return " (more instructions)";
	if (strcmp(cause, "slow") == 0)
		return " (divisions, square roots, atomics and long copies)";
	if (strcmp(cause, "chains") == 0)
		return " (a loop's iterations wait for each other)";
	return "";
}

static void note_cause(struct judgement *judgement)
{
	const struct steady_event_change *cause = NULL;

	for (size_t i = 0; i < judgement->events.count; i++) {
		const struct steady_event_change *part = judgement->events.items[i];

		if (has_prefix(part->event, CYCLE_CAUSE_PREFIX) &&
		    part->after - part->before > (cause ? cause->after - cause->before : 0))
			cause = part;
	}
	if (!cause)
		return;
	const char *name = cause->event + strlen(CYCLE_CAUSE_PREFIX);

	judgement_note(judgement, "The cause of model-cycles that grew most is \"%s\"%s, by %s.",
		       name, explain_cause(name), amount_text(cause->after - cause->before).text);
}

/*
 * An earlier release ran threads in parallel, on the real clock and the real machine.
 * Return: whether that may be all that @worst shows.
 */
static bool predates_fixed_timing(const struct judgement *judgement,
				  const struct steady_event_change *worst)
{
	const struct steady_cost *before = judgement->public.before,
				 *after = judgement->public.after;
	const char *old = before->conditions[STEADY_TIMING],
		   *now = after->conditions[STEADY_TIMING];
	unsigned seen = (now ? after : before)->variations;

	if (!old == !now || strcmp(old ?: now, STEADY_TIMING_FIXED) != 0)
		return false;
	if (seen & STEADY_SAW_THREADS)
		return true;
	if (seen & (STEADY_SAW_CLOCKS | STEADY_SAW_FIXED_RANDOMNESS | STEADY_SAW_MACHINE))
		return worst->outcome != STEADY_GATE_PASSED || worst->percent < -worst->limit;
	return seen & (STEADY_SAW_CHILDREN | STEADY_SAW_SIGNALS) &&
	       worst->outcome != STEADY_GATE_PASSED && worst->percent < CHILDREN_SHIFT;
}

static void conclude(struct judgement *judgement, const struct steady_event_change *worst)
{
	if (predates_fixed_timing(judgement, worst)) {
		error_set(&judgement->error, ESTALE, "record-again",
			  "the earlier count was made on the real clock and machine, with threads "
			  "in parallel, which changes this program's count");
		judgement_ask_to_record(judgement, "record again");
	} else if (worst->outcome == STEADY_GATE_UNDECIDED) {
		error_set(&judgement->error, ENODATA, "within-noise",
			  "%s rose by %.2f%%, which is over the limit of %g%%, but by less than "
			  "their spread of %g%%",
			  worst->event, worst->percent, worst->limit, worst->spread);
		error_set_remedy(&judgement->error, "allow at least %g%%, or leave the limit unset",
				 worst->limit + worst->spread);
		judgement_refuse(judgement);
	} else {
		judgement->public.outcome = worst->outcome;
	}
}

void judge_sides(struct judgement *judgement)
{
	const struct steady_event_change *worst;
	bool passed;

	add_events(judgement);
	if (judgement->out_of_memory)
		return;
	worst = worst_event(judgement);
	passed = worst->outcome == STEADY_GATE_PASSED;
	conclude(judgement, worst);
	if (judgement->error.code == ESTALE) {
		judgement->events.count = 0;
		return;
	}
	for (size_t i = 0; i < judgement->events.count; i++) {
		if (event_is(judgement->events.items[i]->event, MODEL_CYCLES) &&
		    judgement->events.items[i]->outcome == STEADY_GATE_FAILED)
			note_cause(judgement);
	}
	note_uncompared(judgement);
	note_fall(judgement);
	note_conditions(judgement);
	note_noise(judgement);
	note_other_threads(judgement);
	if (!passed || judgement->rules.explain_passes)
		culprits_find(judgement,
			      !passed || worst->percent > STEADY_DEFAULT_LIMIT ? worst : NULL);
}

struct steady_judgement *steady_judge(const char *name, struct steady_cost *before,
				      struct steady_cost *after, const struct steady_rules *rules)
{
	struct judgement *judgement = judgement_begin(name, before, after, rules);

	if (judgement && !judgement_is_refused(judgement) && judge_comparable(judgement))
		judge_sides(judgement);
	return judgement_end(judgement);
}
